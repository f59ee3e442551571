package dev.gpuagent.examples;

import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clEnqueueFillBuffer;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;

import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** A star cluster under its own gravity. Argument: the number of steps. */
public final class NBody {
  private static final int STARS = 2048;
  private static final long BYTES = 16L * STARS;
  private static final long[] SIZE = {STARS};

  private final cl_command_queue queue;
  private final cl_mem positions;
  private final cl_kernel accelerate;
  private final cl_kernel move;

  NBody(OpenClDevice device) {
    queue = device.queue;
    positions = clCreateBuffer(device.context, CL_MEM_READ_WRITE, BYTES, null, null);
    cl_mem speeds = clCreateBuffer(device.context, CL_MEM_READ_WRITE, BYTES, null, null);
    Pointer stars = Pointer.to(Stars.scattered(STARS));
    clEnqueueWriteBuffer(queue, positions, true, 0, BYTES, stars, 0, null, null);
    clEnqueueFillBuffer(queue, speeds, Pointer.to(new float[1]), 4, 0, BYTES, 0, null, null);
    accelerate = device.kernel("accelerate", positions, speeds, STARS);
    move = device.kernel("move", positions, speeds);
  }

  public static void main(String[] arguments) {
    int steps = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 200;
    try (OpenClDevice device = new OpenClDevice("nbody.cl")) {
      NBody cluster = new NBody(device);
      for (int step = 1; step <= steps; step++) {
        cluster.step();
        if (step % 50 == 0 || step == steps) {
          System.out.println("step " + step + ": " + Stars.describe(cluster.snapshot()));
        }
      }
    }
  }

  void step() {
    clEnqueueNDRangeKernel(queue, accelerate, 1, null, SIZE, null, 0, null, null);
    clEnqueueNDRangeKernel(queue, move, 1, null, SIZE, null, 0, null, null);
  }

  float[] snapshot() {
    float[] stars = new float[4 * STARS];
    clEnqueueReadBuffer(queue, positions, true, 0, BYTES, Pointer.to(stars), 0, null, null);
    return stars;
  }
}
