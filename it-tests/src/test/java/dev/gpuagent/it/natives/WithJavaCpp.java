package dev.gpuagent.it.natives;

import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_TYPE_ALL;
import static org.bytedeco.opencl.global.OpenCL.CL_MEM_COPY_HOST_PTR;

import dev.gpuagent.api.GpuRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.opencl._cl_command_queue;
import org.bytedeco.opencl._cl_context;
import org.bytedeco.opencl._cl_device_id;
import org.bytedeco.opencl._cl_kernel;
import org.bytedeco.opencl._cl_mem;
import org.bytedeco.opencl._cl_platform_id;
import org.bytedeco.opencl._cl_program;
import org.bytedeco.opencl.global.OpenCL;

/** OpenCL through JavaCPP, which brings its own loader. It prints the loaders that it has. */
public final class WithJavaCpp {
  private static final IntPointer NO_STATUS = null;
  private static final PointerPointer<?> NONE = null;

  public static void main(String[] arguments) throws IOException {
    org.bytedeco.javacpp.Loader.load(OpenCL.class);
    PointerPointer<?> found = new PointerPointer<>(1);
    OpenCL.clGetPlatformIDs(1, found, NO_STATUS);
    OpenCL.clGetDeviceIDs(
        new _cl_platform_id(found.get()), CL_DEVICE_TYPE_ALL, 1, found, NO_STATUS);
    _cl_context context = OpenCL.clCreateContext(null, 1, found, null, null, NO_STATUS);
    _cl_command_queue queue =
        OpenCL.clCreateCommandQueue(context, new _cl_device_id(found.get()), 0, NO_STATUS);
    _cl_program program =
        OpenCL.clCreateProgramWithSource(
            context, 1, new PointerPointer<>(Stage.SOURCE), null, NO_STATUS);
    OpenCL.clBuildProgram(program, 1, found, null, null, null);
    _cl_kernel add = OpenCL.clCreateKernel(program, "add", NO_STATUS);
    IntPointer host = new IntPointer(1).put(0);
    _cl_mem data = OpenCL.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, host, NO_STATUS);
    OpenCL.clSetKernelArg(add, 0, 8, new PointerPointer<>(1).put(data));
    SizeTPointer one = new SizeTPointer(1).put(1);
    Stage.awaitStart();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      OpenCL.clEnqueueNDRangeKernel(queue, add, 1, null, one, null, 0, NONE, NONE);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        OpenCL.clEnqueueNDRangeKernel(queue, add, 1, null, one, null, 0, NONE, NONE);
      }
    }
    OpenCL.clEnqueueReadBuffer(queue, data, 1, 0, 4, host, 0, NONE, NONE);
    Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("/libOpenCL"))
        .map(line -> line.contains("/org/bytedeco/") ? "bundled loader" : "another loader")
        .distinct()
        .forEach(System.out::println);
    System.out.println("result " + host.get());
  }
}
