package dev.gpuagent.it.memory;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_READ_WRITE;

import dev.gpuagent.it.programs.binding.OpenCl;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;

/** Holds OpenCL's kinds of memory. With an argument, it then asks for too much, and dies. */
public final class ClBuffers {
  static final int MIB = 1 << 20;

  public static void main(String[] arguments) {
    cl_context context = open(new cl_device_id[1], CL_DEVICE_TYPE_ALL);
    cl_image_format[] format = {new cl_image_format()};
    format[0].image_channel_order = CL.CL_RGBA;
    format[0].image_channel_data_type = CL.CL_UNSIGNED_INT8;
    for (int i = 0; i < 3; i++) {
      // @buffer
      cl_mem buffer = CL.clCreateBuffer(context, CL_MEM_READ_WRITE, MIB, null, null);
      // @image
      cl_mem image = CL.clCreateImage2D(context, 0, format, 1024, 512, 0, null, null);
      // @shared
      Pointer shared = CL.clSVMAlloc(context, CL_MEM_READ_WRITE, 3 * MIB, 0);
      CL.clRetainMemObject(buffer);
      CL.clReleaseMemObject(buffer);
      if (i > 0) {
        CL.clReleaseMemObject(buffer);
        CL.clReleaseMemObject(image);
        CL.clSVMFree(context, shared);
      }
    }
    // A size of 0 fails, but not for want of memory.
    CL.clCreateBuffer(context, CL_MEM_READ_WRITE, 0, null, null);
    if (arguments.length > 0) {
      // @failing
      CL.clCreateBuffer(context, CL_MEM_READ_WRITE, 1L << 40, null, null);
      Runtime.getRuntime().halt(7);
    }
  }

  /** Through any binding: a buffer outlasts its release while a sub-buffer lives. */
  public static final class Parts {
    public static void main(String[] arguments) {
      OpenCl cl = OpenCl.open();
      for (int i = 0; i < 3; i++) {
        Object whole = cl.buffer(MIB);
        Object part = cl.subBuffer(whole, 1024);
        cl.releaseBuffer(whole);
        if (i > 0) {
          cl.releaseBuffer(part);
        }
      }
    }
  }

  /** Through any binding: uses a buffer for the first time. */
  public static final class FirstUse {
    public static void main(String[] arguments) {
      OpenCl cl = OpenCl.open();
      // @unused
      Object buffer = cl.buffer(MIB);
      // @first-use
      cl.launch(cl.queue(0), cl.kernel("add", buffer, 1), 1);
    }
  }

  /**
   * Fills a GPU whose driver allocates at the first use. A CPU device would take all the host has.
   */
  public static final class Filling {
    public static void main(String[] arguments) {
      cl_device_id[] device = new cl_device_id[1];
      cl_context context = open(device, CL.CL_DEVICE_TYPE_GPU);
      cl_command_queue queue =
          CL.clCreateCommandQueueWithProperties(context, device[0], null, null);
      long bytes = 8L << 30;
      long held = 0;
      for (int status = 0; status == 0 && held < 64 * bytes; ) {
        cl_mem buffer = CL.clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, null, null);
        held += buffer == null ? 0 : bytes;
        status =
            CL.clEnqueueFillBuffer(
                queue, buffer, Pointer.to(new int[1]), 4, 0, bytes, 0, null, null);
        status = status == 0 ? CL.clFinish(queue) : status;
      }
      System.out.println(held + " bytes");
    }
  }

  private static cl_context open(cl_device_id[] device, long type) {
    cl_platform_id[] platform = new cl_platform_id[1];
    CL.clGetPlatformIDs(1, platform, null);
    CL.clGetDeviceIDs(platform[0], type, 1, device, null);
    return CL.clCreateContext(null, 1, device, null, null, null);
  }
}
