package dev.gpuagent.it.programs.binding;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL11;
import org.lwjgl.opencl.CL12;
import org.lwjgl.opencl.CL20;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;

/** It mixes the overloads that take buffers with those that take arrays. */
public final class Lwjgl implements OpenCl {
  public final long device;
  public final long context;
  private long program;

  public Lwjgl() {
    PointerBuffer found = BufferUtils.createPointerBuffer(1);
    CL10.clGetPlatformIDs(found, (IntBuffer) null);
    CL10.clGetDeviceIDs(found.get(0), CL10.CL_DEVICE_TYPE_ALL, found, (IntBuffer) null);
    device = found.get(0);
    context = CL10.clCreateContext(null, device, null, 0, null);
    compile();
  }

  public static PointerBuffer words(long... values) {
    return BufferUtils.createPointerBuffer(values.length).put(values).flip();
  }

  @Override
  public Long queue(long properties) {
    return CL10.clCreateCommandQueue(context, device, properties, (int[]) null);
  }

  @Override
  public Object queueFromList(long[] keysAndValues) {
    LongBuffer list =
        keysAndValues == null
            ? null
            : BufferUtils.createLongBuffer(keysAndValues.length + 1).put(keysAndValues).clear();
    return CL20.clCreateCommandQueueWithProperties(context, device, list, null);
  }

  @Override
  public void compile() {
    program = CL10.clCreateProgramWithSource(context, SOURCE, null);
    CL10.clBuildProgram(program, device, "", null, 0);
  }

  @Override
  public Long kernel(String name, Object buffer, int n) {
    long kernel = CL10.clCreateKernel(program, name, (IntBuffer) null);
    bind(kernel, buffer, n);
    return kernel;
  }

  @Override
  public void bind(Object kernel, Object buffer, int n) {
    CL10.clSetKernelArg1p((long) kernel, 0, (long) buffer);
    CL10.clSetKernelArg1i((long) kernel, 1, n);
  }

  @Override
  public Long buffer(int ints) {
    return CL10.clCreateBuffer(context, CL10.CL_MEM_COPY_HOST_PTR, new int[ints], null);
  }

  @Override
  public Long subBuffer(Object buffer, int ints) {
    ByteBuffer region = OpenCl.host(4).putLong(Long.BYTES, 4L * ints);
    return CL11.nclCreateSubBuffer(
        (long) buffer, 0, CL11.CL_BUFFER_CREATE_TYPE_REGION, MemoryUtil.memAddress(region), 0);
  }

  @Override
  public int launch(Object queue, Object kernel, long items) {
    try (MemoryStack stack = MemoryStack.stackPush()) {
      return CL10.clEnqueueNDRangeKernel(
          (long) queue,
          (long) kernel,
          items < 0 ? 0 : 1,
          null,
          stack.pointers(items),
          null,
          null,
          null);
    }
  }

  @Override
  public void launchInGroups(Object queue, Object kernel, long items, long groupSize) {
    try (MemoryStack stack = MemoryStack.stackPush()) {
      CL10.clEnqueueNDRangeKernel(
          (long) queue,
          (long) kernel,
          1,
          null,
          stack.pointers(items),
          stack.pointers(groupSize),
          null,
          null);
    }
  }

  @Override
  public Object launchAfter(Object queue, Object kernel, Object after) {
    try (MemoryStack stack = MemoryStack.stackPush()) {
      PointerBuffer event = stack.pointers(0);
      CL10.clEnqueueNDRangeKernel(
          (long) queue,
          (long) kernel,
          1,
          null,
          stack.pointers(1),
          null,
          after == null ? null : stack.pointers((long) after),
          event);
      return event.get(0);
    }
  }

  @Override
  public void write(Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    CL10.clEnqueueWriteBuffer((long) queue, (long) buffer, blocking, 0, host, null, null);
  }

  @Override
  public void read(Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    CL10.clEnqueueReadBuffer((long) queue, (long) buffer, blocking, 0, host, null, null);
  }

  @Override
  public void barrier(Object queue) {
    CL12.clEnqueueBarrierWithWaitList((long) queue, null, null);
  }

  @Override
  public void finish(Object queue) {
    CL10.clFinish((long) queue);
  }

  @Override
  public Object userEvent() {
    return CL12.clCreateUserEvent(context, (IntBuffer) null);
  }

  @Override
  public void complete(Object userEvent, int status) {
    CL12.clSetUserEventStatus((long) userEvent, status);
  }

  @Override
  public String queueInfo(Object queue, int name) {
    long[] words = new long[8];
    PointerBuffer size = words(0);
    int status = CL10.clGetCommandQueueInfo((long) queue, name, words, size);
    return status + " " + size.get(0) + " " + Arrays.toString(words);
  }

  @Override
  public boolean isOn(Object event, Object queue) {
    PointerBuffer told = words(0);
    CL10.clGetEventInfo((long) event, CL10.CL_EVENT_COMMAND_QUEUE, told, null);
    return queue.equals(told.get(0));
  }

  @Override
  public int askForTime(Object event) {
    return CL10.clGetEventProfilingInfo(
        (long) event, CL10.CL_PROFILING_COMMAND_START, new long[1], null);
  }

  @Override
  public void releaseQueue(Object queue) {
    CL10.clReleaseCommandQueue((long) queue);
  }

  @Override
  public void releaseKernel(Object kernel) {
    CL10.clReleaseKernel((long) kernel);
  }

  @Override
  public void releaseBuffer(Object buffer) {
    CL10.clReleaseMemObject((long) buffer);
  }

  @Override
  public void releaseEvent(Object event) {
    CL10.clReleaseEvent((long) event);
  }
}
