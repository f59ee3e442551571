package dev.gpuagent.it.company;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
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

/**
 * Starts its driver after one line of input, and builds and launches after the next. It ends with
 * status 3. With the argument "divide", its kernels and then its Java code divide by zero.
 */
@SuppressWarnings("deprecation")
public final class Builds {
  static final int BUILDS = 3;

  private static int zero;

  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.out.println("ready");
    input.readLine();
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platform = new cl_platform_id[1];
    cl_device_id[] device = new cl_device_id[1];
    CL.clGetPlatformIDs(1, platform, null);
    CL.clGetDeviceIDs(platform[0], CL.CL_DEVICE_TYPE_CPU, 1, device, null);
    cl_context context = CL.clCreateContext(null, 1, device, null, null, null);
    System.out.println("started");
    input.readLine();

    cl_command_queue queue = CL.clCreateCommandQueue(context, device[0], 0, null);
    int[] values = new int[3];
    cl_mem data = CL.clCreateBuffer(context, CL.CL_MEM_COPY_HOST_PTR, 12, Pointer.to(values), null);
    boolean divides = arguments.length > 0;
    for (int i = 1; i <= BUILDS; i++) {
      String source =
          "kernel void add(global int *x) { x[0] += "
              + i
              + (divides ? "; x[2] = x[0] / x[1]; }" : "; }");
      cl_program program =
          CL.clCreateProgramWithSource(context, 1, new String[] {source}, null, null);
      CL.clBuildProgram(program, 0, null, null, null, null);
      cl_kernel kernel = CL.clCreateKernel(program, "add", null);
      CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));
      CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {1}, null, 0, null, null);
      CL.clEnqueueReadBuffer(queue, data, true, 0, 12, Pointer.to(values), 0, null, null);
      if (System.getProperty("libraries") != null) {
        System.out.println("children " + Neighbour.fork(5));
      }
    }
    System.out.println("sum " + values[0]);
    try {
      System.out.println(divides ? "quotient " + values[0] / zero : "done");
    } catch (ArithmeticException e) {
      System.out.println(e.getMessage());
    }
    System.exit(3);
  }
}
