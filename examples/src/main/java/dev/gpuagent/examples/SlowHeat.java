package dev.gpuagent.examples;

import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clReleaseMemObject;

import org.jocl.Pointer;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** Spreads heat over a plate, as a first attempt might. {@link FixedHeat} is its repair. */
public final class SlowHeat {
  private SlowHeat() {}

  public static void main(String[] arguments) {
    try (OpenClDevice device = new OpenClDevice("heat.cl")) {
      cl_kernel diffuse = device.kernel("diffuse");
      float[] plate = Plate.cold();
      for (int step = 1; step <= Plate.STEPS; step++) {
        advance(device, diffuse, Pointer.to(plate));
        double mean = Plate.meanOf(plate);
        if (step % 1000 == 0) {
          Plate.print(step, mean);
        }
      }
    }
  }

  private static void advance(OpenClDevice device, cl_kernel diffuse, Pointer plate) {
    cl_mem before = clCreateBuffer(device.context, CL_MEM_READ_WRITE, Plate.BYTES, null, null);
    cl_mem after = clCreateBuffer(device.context, CL_MEM_READ_WRITE, Plate.BYTES, null, null);
    clEnqueueWriteBuffer(device.queue, before, true, 0, Plate.BYTES, plate, 0, null, null);
    OpenClDevice.bind(diffuse, before, after);
    long[] size = {Plate.SIDE, Plate.SIDE};
    clEnqueueNDRangeKernel(device.queue, diffuse, 2, null, size, null, 0, null, null);
    clFinish(device.queue);
    clEnqueueReadBuffer(device.queue, after, true, 0, Plate.BYTES, plate, 0, null, null);
    clReleaseMemObject(before);
    clReleaseMemObject(after);
  }
}
