package dev.gpuagent.it.findings;

import static org.jocl.CL.CL_MEM_READ_ONLY;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clSetKernelArg;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.Jocl;
import java.util.List;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/** Uploads the same array again and again to the second argument of each kernel, in a range. */
public final class ParameterForms {
  private static final int INTS = 1 << 15;
  private static final String SOURCE =
      """
      #define INPUT(name) global const int *name
      #define BOTH global int *a, global int *b
      kernel void shifted(BOTH, global const int *c) {}
      // kernel void plain(global int *a, global const int *b)
      kernel void plain(global const int *a, global int *b) {}
      kernel void plain_const(global int *a, const global int *b) {}
      __kernel void constant_space (__global int * a ,\r
          __constant int * b ) {}
      kernel void const_pointer(global int *a, global int *const restrict b) {}
      kernel void commented(global int *a /* in, const */, /* const */ global int *b) {}
      kernel void __attribute__((vec_type_hint(int))) attributed(global int *a, global const int b[]) {}
      kernel void macro(global int *a, INPUT(b)) {}
      kernel void flagged(global int *a, global int *b) {}
      #ifdef NEVER
      kernel void twice(global int *a, global const int *b) {}
      #else
      kernel void twice(global int *a, global int *b) {}
      #endif
      kernel void directive(global int *a,
      #ifdef NEVER
          global const int *never,
      #endif
          global int *b) {}
      """;

  private ParameterForms() {}

  @SuppressWarnings("try")
  public static void main(String[] arguments) {
    Jocl cl = new Jocl();
    cl_command_queue queue = cl.queue(0);
    cl_program program =
        clCreateProgramWithSource(cl.context, 1, new String[] {SOURCE}, null, null);
    clBuildProgram(program, 0, null, "-cl-fast-relaxed-math", null, null);
    Pointer host = Pointer.to(new int[INTS]);
    for (String name :
        List.of(
            "plain",
            "plain_const",
            "constant_space",
            "const_pointer",
            "commented",
            "attributed",
            "macro",
            "shifted",
            "flagged",
            "twice",
            "directive")) {
      long flags = name.equals("flagged") ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
      cl_mem buffer = clCreateBuffer(cl.context, flags, 4L * INTS, null, null);
      cl_kernel kernel = clCreateKernel(program, name, null);
      clSetKernelArg(kernel, 0, Long.BYTES, Pointer.to(cl.buffer(1)));
      clSetKernelArg(kernel, 1, Long.BYTES, Pointer.to(buffer));
      if (name.equals("shifted")) {
        clSetKernelArg(kernel, 2, Long.BYTES, Pointer.to(cl.buffer(1)));
      }
      try (GpuRange range = GpuRange.open(name)) {
        for (int round = 0; round < 5; round++) {
          clEnqueueWriteBuffer(queue, buffer, true, 0, 4L * INTS, host, 0, null, null);
          cl.launch(queue, kernel, 1);
        }
      }
    }
    cl.finish(queue);
  }
}
