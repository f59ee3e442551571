package dev.gpuagent.it.programs;

import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_RGBA;
import static org.jocl.CL.CL_UNSIGNED_INT8;
import static org.jocl.CL.clCreateImage2D;
import static org.jocl.CL.clEnqueueBarrier;
import static org.jocl.CL.clEnqueueCopyBuffer;
import static org.jocl.CL.clEnqueueCopyBufferRect;
import static org.jocl.CL.clEnqueueCopyBufferToImage;
import static org.jocl.CL.clEnqueueCopyImage;
import static org.jocl.CL.clEnqueueCopyImageToBuffer;
import static org.jocl.CL.clEnqueueFillBuffer;
import static org.jocl.CL.clEnqueueFillImage;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueMarker;
import static org.jocl.CL.clEnqueueMigrateMemObjects;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueReadBufferRect;
import static org.jocl.CL.clEnqueueReadImage;
import static org.jocl.CL.clEnqueueSVMMap;
import static org.jocl.CL.clEnqueueSVMMemFill;
import static org.jocl.CL.clEnqueueSVMMemcpy;
import static org.jocl.CL.clEnqueueSVMUnmap;
import static org.jocl.CL.clEnqueueTask;
import static org.jocl.CL.clEnqueueUnmapMemObject;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clEnqueueWriteBufferRect;
import static org.jocl.CL.clEnqueueWriteImage;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clSVMAlloc;
import static org.jocl.CL.clSVMFree;
import static org.jocl.CL.clWaitForEvents;

import dev.gpuagent.it.programs.binding.Jocl;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;

/** Each of the commands that PoCL can run, once. An image is 8 by 4 pixels of 4 bytes. */
@SuppressWarnings("deprecation")
public final class EveryJoclCommand {
  private static final long[] ORIGIN = {0, 0, 0};
  private static final long[] REGION = {8, 4, 1};

  private final Jocl cl = new Jocl();
  private final cl_command_queue queue = cl.queue(0);
  private final cl_mem one = cl.buffer(256);
  private final cl_mem two = cl.buffer(256);
  private final Pointer host = Pointer.to(OpenCl.host(256));

  public static void main(String[] arguments) {
    EveryJoclCommand program = new EveryJoclCommand();
    CL.setExceptionsEnabled(true);
    program.buffers();
    program.images();
    program.sharedMemory();
  }

  private void buffers() {
    clEnqueueNDRangeKernel(
        queue,
        cl.kernel("add", one, 0),
        2,
        null,
        new long[] {32, 6},
        new long[] {8, 2},
        0,
        null,
        null);
    clEnqueueTask(queue, cl.kernel("blend", one, 1), 0, null, null);
    clEnqueueWriteBuffer(queue, one, true, 4, 100, host, 0, null, null);
    clEnqueueReadBuffer(queue, one, true, 4, 104, host, 0, null, null);
    clEnqueueCopyBuffer(queue, one, two, 4, 8, 108, 0, null, null);
    clEnqueueFillBuffer(queue, one, host, 4, 8, 112, 0, null, null);
    clEnqueueWriteBufferRect(
        queue, one, true, ORIGIN, ORIGIN, REGION, 0, 0, 0, 0, host, 0, null, null);
    clEnqueueReadBufferRect(
        queue, one, true, ORIGIN, ORIGIN, REGION, 0, 0, 0, 0, host, 0, null, null);
    clEnqueueCopyBufferRect(queue, one, two, ORIGIN, ORIGIN, REGION, 0, 0, 0, 0, 0, null, null);
    ByteBuffer mapped =
        clEnqueueMapBuffer(queue, one, true, CL_MAP_READ, 0, 116, 0, null, null, null);
    clEnqueueUnmapMemObject(queue, one, mapped, 0, null, null);
    clEnqueueMigrateMemObjects(queue, 1, new cl_mem[] {two}, 0, 0, null, null);
    cl_event marker = new cl_event();
    clEnqueueMarker(queue, marker);
    clEnqueueBarrier(queue);
    clWaitForEvents(1, new cl_event[] {marker});
  }

  private void images() {
    cl_image_format format = new cl_image_format();
    format.image_channel_order = CL_RGBA;
    format.image_channel_data_type = CL_UNSIGNED_INT8;
    cl_image_format[] formats = {format};
    cl_mem left = clCreateImage2D(cl.context, CL_MEM_READ_WRITE, formats, 8, 4, 0, null, null);
    cl_mem right = clCreateImage2D(cl.context, CL_MEM_READ_WRITE, formats, 8, 4, 0, null, null);
    clEnqueueWriteImage(queue, left, true, ORIGIN, REGION, 0, 0, host, 0, null, null);
    clEnqueueReadImage(queue, left, true, ORIGIN, REGION, 0, 0, host, 0, null, null);
    clEnqueueCopyImage(queue, left, right, ORIGIN, ORIGIN, REGION, 0, null, null);
    clEnqueueCopyImageToBuffer(queue, left, one, ORIGIN, REGION, 0, 0, null, null);
    clEnqueueCopyBufferToImage(queue, one, left, 0, ORIGIN, REGION, 0, null, null);
    clEnqueueFillImage(queue, left, host, ORIGIN, REGION, 0, null, null);
    // No clEnqueueMapImage: JOCL sizes its result from freed memory, and so fails at random.
    clFinish(queue);
    clReleaseMemObject(left);
    clReleaseMemObject(right);
  }

  private void sharedMemory() {
    Pointer from = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 4096, 0);
    Pointer to = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 4096, 0);
    // JOCL takes only native memory for the pattern.
    clEnqueueSVMMemFill(queue, from, to, 4, 120, 0, null, null);
    clEnqueueSVMMemcpy(queue, true, to, from, 124, 0, null, null);
    clEnqueueSVMMap(queue, true, CL_MAP_READ, to, 132, 0, null, null);
    clEnqueueSVMUnmap(queue, to, 0, null, null);
    clFinish(queue);
    clSVMFree(cl.context, from);
    clSVMFree(cl.context, to);
  }
}
