package dev.gpuagent.examples;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseCommandQueue;
import static org.jocl.CL.clReleaseContext;
import static org.jocl.CL.clReleaseProgram;
import static org.jocl.CL.clSetKernelArg;

import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** The set-up that every OpenCL program needs: a device, a queue, and its kernels compiled. */
final class OpenClDevice implements AutoCloseable {
  final cl_context context;
  final cl_command_queue queue;
  private final cl_program program;

  /** The source is a resource beside this class. */
  @SuppressWarnings("deprecation") // Its successor needs OpenCL 2.0.
  OpenClDevice(String sourceName) {
    CL.setExceptionsEnabled(true);
    cl_device_id[] device = {bestDevice()};
    context = clCreateContext(null, 1, device, null, null, null);
    queue = clCreateCommandQueue(context, device[0], 0, null);
    program =
        clCreateProgramWithSource(
            context, 1, new String[] {Resources.text(sourceName)}, null, null);
    clBuildProgram(program, 0, null, null, null, null);
  }

  /** The first GPU of any platform, or else the first device of any kind. */
  private static cl_device_id bestDevice() {
    cl_platform_id[] platforms = new cl_platform_id[16];
    int[] count = new int[1];
    clGetPlatformIDs(platforms.length, platforms, count);
    cl_device_id[] device = new cl_device_id[1];
    for (long type : new long[] {CL.CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
      for (int i = 0; i < count[0]; i++) {
        try {
          clGetDeviceIDs(platforms[i], type, 1, device, null);
          return device[0];
        } catch (CLException none) {
          // The next platform may have one.
        }
      }
    }
    throw new IllegalStateException("there is no OpenCL device");
  }

  cl_kernel kernel(String name, Object... arguments) {
    return bind(clCreateKernel(program, name, null), arguments);
  }

  /** Each argument is a buffer or an int. */
  static cl_kernel bind(cl_kernel kernel, Object... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof cl_mem buffer) {
        clSetKernelArg(kernel, i, Sizeof.cl_mem, Pointer.to(buffer));
      } else {
        clSetKernelArg(kernel, i, Sizeof.cl_int, Pointer.to(new int[] {(Integer) arguments[i]}));
      }
    }
    return kernel;
  }

  @Override
  public void close() {
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }
}
