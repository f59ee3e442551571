package dev.gpuagent.examples;

import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clReleaseMemObject;

import org.jocl.Pointer;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** {@link SlowHeat} with the plate kept on the device, and read only when it is printed. */
public final class FixedHeat {
  private FixedHeat() {}

  public static void main(String[] arguments) {
    try (OpenClDevice device = new OpenClDevice("heat.cl")) {
      float[] plate = Plate.cold();
      Pointer host = Pointer.to(plate);
      cl_mem even = clCreateBuffer(device.context, CL_MEM_READ_WRITE, Plate.BYTES, null, null);
      cl_mem odd = clCreateBuffer(device.context, CL_MEM_READ_WRITE, Plate.BYTES, null, null);
      cl_kernel[] diffuse = {
        device.kernel("diffuse", odd, even), device.kernel("diffuse", even, odd)
      };
      long[] size = {Plate.SIDE, Plate.SIDE};
      clEnqueueWriteBuffer(device.queue, even, true, 0, Plate.BYTES, host, 0, null, null);
      for (int step = 1; step <= Plate.STEPS; step++) {
        clEnqueueNDRangeKernel(device.queue, diffuse[step % 2], 2, null, size, null, 0, null, null);
        if (step % 1000 == 0) {
          clEnqueueReadBuffer(device.queue, even, true, 0, Plate.BYTES, host, 0, null, null);
          Plate.print(step, Plate.meanOf(plate));
        }
      }
      clReleaseMemObject(even);
      clReleaseMemObject(odd);
    }
  }
}
