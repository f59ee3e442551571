package dev.gpuagent.it.programs;

import dev.gpuagent.it.programs.binding.Lwjgl;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL20;
import org.lwjgl.opencl.CLImageFormat;

/** The same commands as {@link EveryJoclCommand}, through lwjgl. */
public final class EveryLwjglCommand {
  private static final PointerBuffer ORIGIN = Lwjgl.words(0, 0, 0);
  private static final PointerBuffer REGION = Lwjgl.words(8, 4, 1);

  private final Lwjgl cl = new Lwjgl();
  private final long queue = cl.queue(0);
  private final long one = cl.buffer(256);
  private final long two = cl.buffer(256);
  private final ByteBuffer host = OpenCl.host(256);

  public static void main(String[] arguments) {
    EveryLwjglCommand program = new EveryLwjglCommand();
    program.buffers();
    program.images();
    program.sharedMemory();
  }

  private void buffers() {
    CL20.clEnqueueNDRangeKernel(
        queue,
        cl.kernel("add", one, 0),
        2,
        null,
        Lwjgl.words(32, 6),
        Lwjgl.words(8, 2),
        null,
        null);
    CL20.clEnqueueTask(queue, cl.kernel("blend", one, 1), null, null);
    CL20.clEnqueueWriteBuffer(queue, one, true, 4, new float[25], null, null);
    CL20.clEnqueueReadBuffer(queue, one, true, 4, new int[26], null, null);
    CL20.clEnqueueCopyBuffer(queue, one, two, 4, 8, 108, null, null);
    CL20.clEnqueueFillBuffer(queue, one, OpenCl.host(1), 8, 112, null, null);
    CL20.clEnqueueWriteBufferRect(
        queue, one, true, ORIGIN, ORIGIN, REGION, 0, 0, 0, 0, host, null, null);
    CL20.clEnqueueReadBufferRect(
        queue, one, true, ORIGIN, ORIGIN, REGION, 0, 0, 0, 0, host, null, null);
    CL20.clEnqueueCopyBufferRect(queue, one, two, ORIGIN, ORIGIN, REGION, 0, 0, 0, 0, null, null);
    ByteBuffer mapped =
        CL20.clEnqueueMapBuffer(
            queue, one, true, CL20.CL_MAP_READ, 0, 116, null, null, (IntBuffer) null, null);
    CL20.clEnqueueUnmapMemObject(queue, one, mapped, null, null);
    CL20.clEnqueueMigrateMemObjects(queue, Lwjgl.words(two), 0, null, null);
    PointerBuffer marker = Lwjgl.words(0);
    CL20.clEnqueueMarker(queue, marker);
    CL20.clEnqueueBarrier(queue);
    CL20.clWaitForEvents(marker);
  }

  private void images() {
    CLImageFormat format = CLImageFormat.create().set(CL20.CL_RGBA, CL20.CL_UNSIGNED_INT8);
    long left =
        CL20.clCreateImage2D(
            cl.context,
            CL20.CL_MEM_READ_WRITE,
            format,
            8,
            4,
            0,
            (ByteBuffer) null,
            (IntBuffer) null);
    long right =
        CL20.clCreateImage2D(
            cl.context,
            CL20.CL_MEM_READ_WRITE,
            format,
            8,
            4,
            0,
            (ByteBuffer) null,
            (IntBuffer) null);
    CL20.clEnqueueWriteImage(queue, left, true, ORIGIN, REGION, 0, 0, host, null, null);
    CL20.clEnqueueReadImage(queue, left, true, ORIGIN, REGION, 0, 0, host, null, null);
    CL20.clEnqueueCopyImage(queue, left, right, ORIGIN, ORIGIN, REGION, null, null);
    CL20.clEnqueueCopyImageToBuffer(queue, left, one, ORIGIN, REGION, 0, null, null);
    CL20.clEnqueueCopyBufferToImage(queue, one, left, 0, ORIGIN, REGION, null, null);
    CL20.clEnqueueFillImage(queue, left, host, ORIGIN, REGION, null, null);
    ByteBuffer mapped =
        CL20.clEnqueueMapImage(
            queue,
            left,
            true,
            CL20.CL_MAP_READ,
            ORIGIN,
            REGION,
            Lwjgl.words(0),
            Lwjgl.words(0),
            null,
            null,
            (IntBuffer) null,
            null);
    CL20.clEnqueueUnmapMemObject(queue, left, mapped, null, null);
    CL20.clFinish(queue);
    CL20.clReleaseMemObject(left);
    CL20.clReleaseMemObject(right);
  }

  private void sharedMemory() {
    ByteBuffer from = CL20.clSVMAlloc(cl.context, CL20.CL_MEM_READ_WRITE, 4096, 0);
    ByteBuffer to = CL20.clSVMAlloc(cl.context, CL20.CL_MEM_READ_WRITE, 4096, 0);
    CL20.clEnqueueSVMMemFill(queue, from.limit(120), OpenCl.host(1), null, null);
    CL20.clEnqueueSVMMemcpy(queue, true, to.limit(124), from.limit(124), null, null);
    CL20.clEnqueueSVMMap(queue, true, CL20.CL_MAP_READ, to.limit(132), null, null);
    CL20.clEnqueueSVMUnmap(queue, to, null, null);
    CL20.clFinish(queue);
    CL20.clSVMFree(cl.context, from);
    CL20.clSVMFree(cl.context, to);
  }
}
