package dev.gpuagent.it.findings;

import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clGetKernelWorkGroupInfo;
import static org.jocl.CL.clSetKernelArg;

import com.sun.jna.NativeLibrary;
import dev.gpuagent.it.programs.binding.Jocl;
import java.lang.reflect.Field;
import org.jocl.CL;
import org.jocl.NativePointerObject;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Launches a kernel with two sizes of local memory, and prints what the driver says of it. */
public final class OpenClShapes {
  private static final String SOURCE =
      """
      kernel void tile(global int *data, local int *tile) {
        tile[get_local_id(0)] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = tile[0];
      }
      """;
  private static final long[] GLOBAL = {256};
  private static final long[] LOCAL = {64};

  private OpenClShapes() {}

  /** With the argument "native", it launches past JOCL. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    NativeLibrary library =
        arguments[0].equals("native") ? NativeLibrary.getInstance("OpenCL") : null;
    if (library != null) {
      library.getFunction("clGetPlatformIDs").invokeInt(new Object[] {0, null, new int[1]});
    }
    Jocl cl = new Jocl();
    cl_command_queue queue = cl.queue(0);
    cl_program program =
        clCreateProgramWithSource(cl.context, 1, new String[] {SOURCE}, null, null);
    clBuildProgram(program, 0, null, null, null, null);
    cl_kernel tile = clCreateKernel(program, "tile", null);
    clSetKernelArg(tile, 0, Long.BYTES, Pointer.to(cl.buffer(256)));
    Object[] past = {handleOf(queue), handleOf(tile), 1, null, GLOBAL, LOCAL, 0, null, null};

    clSetKernelArg(tile, 1, 1024, null);
    if (library == null) {
      clEnqueueNDRangeKernel(queue, tile, 1, null, GLOBAL, LOCAL, 0, null, null);
    } else {
      library.getFunction("clEnqueueNDRangeKernel").invokeInt(past);
    }
    print("small", cl, tile, CL.CL_KERNEL_LOCAL_MEM_SIZE);
    clSetKernelArg(tile, 1, 4096, null);
    if (library == null) {
      clEnqueueNDRangeKernel(queue, tile, 1, null, GLOBAL, LOCAL, 0, null, null);
    } else {
      library.getFunction("clEnqueueNDRangeKernel").invokeInt(past);
    }
    print("large", cl, tile, CL.CL_KERNEL_LOCAL_MEM_SIZE);
    print("private", cl, tile, CL.CL_KERNEL_PRIVATE_MEM_SIZE);
    print("largest", cl, tile, CL.CL_KERNEL_WORK_GROUP_SIZE);
    print("multiple", cl, tile, CL.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    cl.finish(queue);
  }

  private static void print(String name, Jocl cl, cl_kernel kernel, int question) {
    long[] answer = new long[1];
    clGetKernelWorkGroupInfo(kernel, cl.device, question, Long.BYTES, Pointer.to(answer), null);
    System.out.println(name + " " + answer[0]);
  }

  private static long handleOf(NativePointerObject object) throws ReflectiveOperationException {
    Field handle = NativePointerObject.class.getDeclaredField("nativePointer");
    handle.setAccessible(true);
    return handle.getLong(object);
  }
}
