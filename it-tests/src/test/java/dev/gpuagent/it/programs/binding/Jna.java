package dev.gpuagent.it.programs.binding;

import com.sun.jna.NativeLibrary;
import com.sun.jna.StringArray;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A binding that the agent does not know, so that only native interception sees it. */
public final class Jna implements OpenCl {
  private final NativeLibrary library = NativeLibrary.getInstance("OpenCL");
  private final long device;
  private final long context;
  private long program;

  public Jna() {
    long[] found = new long[1];
    call("clGetPlatformIDs", 1, found, null);
    call("clGetDeviceIDs", found[0], 0xFFFFFFFFL, 1, found, null);
    device = found[0];
    context = make("clCreateContext", null, 1, found, null, null, null);
    compile();
  }

  @Override
  public Long queue(long properties) {
    return make("clCreateCommandQueue", context, device, properties, null);
  }

  @Override
  public Object queueFromList(long[] keysAndValues) {
    long[] list =
        keysAndValues == null ? null : Arrays.copyOf(keysAndValues, keysAndValues.length + 1);
    return make("clCreateCommandQueueWithProperties", context, device, list, null);
  }

  @Override
  public void compile() {
    program =
        make(
            "clCreateProgramWithSource",
            context,
            1,
            new StringArray(new String[] {SOURCE}),
            null,
            null);
    call("clBuildProgram", program, 0, null, "", null, null);
  }

  @Override
  public Long kernel(String name, Object buffer, int n) {
    long kernel = make("clCreateKernel", program, name, null);
    bind(kernel, buffer, n);
    return kernel;
  }

  @Override
  public void bind(Object kernel, Object buffer, int n) {
    call("clSetKernelArg", kernel, 0, 8L, new long[] {(long) buffer});
    call("clSetKernelArg", kernel, 1, 4L, new int[] {n});
  }

  @Override
  public Long buffer(int ints) {
    long copyHost = 32;
    return make("clCreateBuffer", context, copyHost, 4L * ints, new int[ints], null);
  }

  @Override
  public Long subBuffer(Object buffer, int ints) {
    int region = 0x1220;
    return make("clCreateSubBuffer", buffer, 0L, region, new long[] {0, 4L * ints}, null);
  }

  @Override
  public int launch(Object queue, Object kernel, long items) {
    return call(
        "clEnqueueNDRangeKernel",
        queue,
        kernel,
        items < 0 ? 0 : 1,
        null,
        new long[] {items},
        null,
        0,
        null,
        null);
  }

  @Override
  public void launchInGroups(Object queue, Object kernel, long items, long groupSize) {
    call(
        "clEnqueueNDRangeKernel",
        queue,
        kernel,
        1,
        null,
        new long[] {items},
        new long[] {groupSize},
        0,
        null,
        null);
  }

  @Override
  public Object launchAfter(Object queue, Object kernel, Object after) {
    long[] event = new long[1];
    long[] list = after == null ? null : new long[] {(long) after};
    call(
        "clEnqueueNDRangeKernel",
        queue,
        kernel,
        1,
        null,
        new long[] {1},
        null,
        after == null ? 0 : 1,
        list,
        event);
    return event[0];
  }

  @Override
  public void write(Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    copy("clEnqueueWriteBuffer", queue, buffer, host, blocking);
  }

  @Override
  public void read(Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    copy("clEnqueueReadBuffer", queue, buffer, host, blocking);
  }

  @Override
  public void barrier(Object queue) {
    call("clEnqueueBarrierWithWaitList", queue, 0, null, null);
  }

  @Override
  public void finish(Object queue) {
    call("clFinish", queue);
  }

  @Override
  public Object userEvent() {
    return make("clCreateUserEvent", context, null);
  }

  @Override
  public void complete(Object userEvent, int status) {
    call("clSetUserEventStatus", userEvent, status);
  }

  @Override
  public String queueInfo(Object queue, int name) {
    long[] words = new long[8];
    long[] size = new long[1];
    int status = call("clGetCommandQueueInfo", queue, name, 64L, words, size);
    return status + " " + size[0] + " " + Arrays.toString(words);
  }

  @Override
  public boolean isOn(Object event, Object queue) {
    long[] told = new long[1];
    call("clGetEventInfo", event, 0x11D0, 8L, told, null);
    return queue.equals(told[0]);
  }

  @Override
  public int askForTime(Object event) {
    return call("clGetEventProfilingInfo", event, 0x1282, 8L, new long[1], null);
  }

  @Override
  public void releaseQueue(Object queue) {
    call("clReleaseCommandQueue", queue);
  }

  @Override
  public void releaseKernel(Object kernel) {
    call("clReleaseKernel", kernel);
  }

  @Override
  public void releaseBuffer(Object buffer) {
    call("clReleaseMemObject", buffer);
  }

  @Override
  public void releaseEvent(Object event) {
    call("clReleaseEvent", event);
  }

  /** The flag is 32 bits wide, and a caller may leave anything above them. */
  private void copy(
      String function, Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    long flag = 7L << 32 | (blocking ? 1 : 0);
    call(function, queue, buffer, flag, 0L, (long) host.capacity(), host, 0, null, null);
  }

  private int call(String function, Object... arguments) {
    return library.getFunction(function).invokeInt(arguments);
  }

  private long make(String function, Object... arguments) {
    return library.getFunction(function).invokeLong(arguments);
  }
}
