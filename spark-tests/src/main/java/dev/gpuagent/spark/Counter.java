package dev.gpuagent.spark;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseCommandQueue;
import static org.jocl.CL.clReleaseKernel;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clSetKernelArg;

import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** A kernel that counts its own launches on the device. Each task has one. */
@SuppressWarnings("deprecation") // The successor of clCreateCommandQueue needs OpenCL 2.0.
final class Counter implements AutoCloseable {
  static final long[] ONE_ITEM = {1};

  private static final String SOURCE = "kernel void count(global int *n) { n[0]++; }";
  private static final cl_device_id[] DEVICE = firstDevice();
  private static final cl_context CONTEXT = clCreateContext(null, 1, DEVICE, null, null, null);
  private static final cl_program PROGRAM = compile();

  final cl_command_queue queue = clCreateCommandQueue(CONTEXT, DEVICE[0], 0, null);
  final cl_kernel kernel = clCreateKernel(PROGRAM, "count", null);
  private final cl_mem total =
      clCreateBuffer(CONTEXT, CL_MEM_COPY_HOST_PTR, Sizeof.cl_int, Pointer.to(new int[1]), null);

  Counter() {
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(total));
  }

  int read() {
    int[] value = new int[1];
    // @read
    clEnqueueReadBuffer(queue, total, true, 0, Sizeof.cl_int, Pointer.to(value), 0, null, null);
    return value[0];
  }

  @Override
  public void close() {
    clReleaseMemObject(total);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
  }

  private static cl_device_id[] firstDevice() {
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platform = new cl_platform_id[1];
    clGetPlatformIDs(1, platform, null);
    cl_device_id[] device = new cl_device_id[1];
    clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, 1, device, null);
    return device;
  }

  private static cl_program compile() {
    cl_program program = clCreateProgramWithSource(CONTEXT, 1, new String[] {SOURCE}, null, null);
    clBuildProgram(program, 0, null, null, null, null);
    return program;
  }
}
