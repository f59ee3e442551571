package dev.gpuagent.examples;

import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;

import java.util.Arrays;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** Finds the edges in the frames of a made-up video. Argument: the number of frames. */
public final class ImagePipeline {
  private static final int WIDTH = 1280;
  private static final int HEIGHT = 720;
  private static final int PIXELS = WIDTH * HEIGHT;
  private static final long[] SIZE = {WIDTH, HEIGHT};

  private final OpenClDevice device;
  private final cl_command_queue queue;
  private final cl_mem colours;
  private final cl_mem image;
  private final cl_mem scratch;
  private final cl_mem rowCounts;
  private final cl_kernel gray;
  private final cl_kernel blurRows;
  private final cl_kernel blurColumns;
  private final cl_kernel sobel;
  private final cl_kernel countEdges;

  private ImagePipeline(OpenClDevice device) {
    this.device = device;
    queue = device.queue;
    colours = buffer(PIXELS);
    image = buffer(PIXELS);
    scratch = buffer(PIXELS);
    rowCounts = buffer(HEIGHT);
    gray = device.kernel("gray", colours, image);
    blurRows = device.kernel("blur", image, scratch, 1, 0);
    blurColumns = device.kernel("blur", scratch, image, 0, 1);
    sobel = device.kernel("sobel", image, scratch);
    countEdges = device.kernel("count_edges", scratch, rowCounts, WIDTH);
  }

  public static void main(String[] arguments) {
    int frames = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 60;
    try (OpenClDevice device = new OpenClDevice("image.cl")) {
      ImagePipeline pipeline = new ImagePipeline(device);
      int[] frame = new int[PIXELS];
      long edges = 0;
      for (int time = 0; time < frames; time++) {
        draw(frame, time);
        pipeline.upload(frame);
        pipeline.smooth();
        edges += pipeline.edges();
      }
      System.out.println(edges + " edge pixels in " + frames + " frames");
    }
  }

  /** A chessboard that drifts. */
  private static void draw(int[] frame, int time) {
    for (int i = 0; i < PIXELS; i++) {
      boolean light = ((i % WIDTH + 3 * time) / 80 + (i / WIDTH + time) / 80) % 2 == 0;
      frame[i] = light ? 0xF0E0C0 : 0x203040;
    }
  }

  private void upload(int[] frame) {
    clEnqueueWriteBuffer(queue, colours, true, 0, 4L * PIXELS, Pointer.to(frame), 0, null, null);
    clEnqueueNDRangeKernel(queue, gray, 2, null, SIZE, null, 0, null, null);
  }

  private void smooth() {
    clEnqueueNDRangeKernel(queue, blurRows, 2, null, SIZE, null, 0, null, null);
    clEnqueueNDRangeKernel(queue, blurColumns, 2, null, SIZE, null, 0, null, null);
  }

  private int edges() {
    int[] counts = new int[HEIGHT];
    clEnqueueNDRangeKernel(queue, sobel, 2, null, SIZE, null, 0, null, null);
    clEnqueueNDRangeKernel(queue, countEdges, 1, null, new long[] {HEIGHT}, null, 0, null, null);
    clEnqueueReadBuffer(queue, rowCounts, true, 0, 4L * HEIGHT, Pointer.to(counts), 0, null, null);
    return Arrays.stream(counts).sum();
  }

  private cl_mem buffer(int words) {
    return clCreateBuffer(device.context, CL_MEM_READ_WRITE, 4L * words, null, null);
  }
}
