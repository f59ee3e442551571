package dev.gpuagent.it.programs.binding;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_EVENT_COMMAND_QUEUE;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_PROFILING_COMMAND_START;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clCreateCommandQueueWithProperties;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clCreateUserEvent;
import static org.jocl.CL.clEnqueueBarrierWithWaitList;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clGetCommandQueueInfo;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetEventInfo;
import static org.jocl.CL.clGetEventProfilingInfo;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clReleaseCommandQueue;
import static org.jocl.CL.clReleaseEvent;
import static org.jocl.CL.clReleaseKernel;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clSetKernelArg;
import static org.jocl.CL.clSetUserEventStatus;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_buffer_region;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;
import org.jocl.cl_queue_properties;

/** Exceptions are on if the system property "exceptions" is true. */
@SuppressWarnings("deprecation")
public final class Jocl implements OpenCl {
  public final cl_device_id device;
  public final cl_context context;
  private final AtomicReference<int[]> zeros = new AtomicReference<>(new int[0]);
  private cl_program program;

  public Jocl() {
    CL.setExceptionsEnabled(Boolean.getBoolean("exceptions"));
    cl_platform_id[] platform = new cl_platform_id[1];
    if (clGetPlatformIDs(1, platform, null) != CL.CL_SUCCESS) {
      throw new IllegalStateException("no OpenCL platform");
    }
    cl_device_id[] devices = new cl_device_id[1];
    clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
    device = devices[0];
    context = clCreateContext(null, 1, devices, null, null, null);
    compile();
  }

  @Override
  public cl_command_queue queue(long properties) {
    return clCreateCommandQueue(context, device, properties, null);
  }

  @Override
  public Object queueFromList(long[] keysAndValues) {
    cl_queue_properties list = keysAndValues == null ? null : new cl_queue_properties();
    for (int i = 0; list != null && i < keysAndValues.length; i += 2) {
      list.addProperty(keysAndValues[i], keysAndValues[i + 1]);
    }
    return clCreateCommandQueueWithProperties(context, device, list, null);
  }

  @Override
  public void compile() {
    program = clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
    clBuildProgram(program, 0, null, null, null, null);
  }

  @Override
  public cl_kernel kernel(String name, Object buffer, int n) {
    cl_kernel kernel = clCreateKernel(program, name, null);
    bind(kernel, buffer, n);
    return kernel;
  }

  @Override
  public void bind(Object kernel, Object buffer, int n) {
    clSetKernelArg((cl_kernel) kernel, 0, Sizeof.cl_mem, Pointer.to((cl_mem) buffer));
    clSetKernelArg((cl_kernel) kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {n}));
  }

  @Override
  public cl_mem buffer(int ints) {
    // A new array for each buffer would cost more than the buffer does.
    int[] source = zeros.updateAndGet(last -> last.length < ints ? new int[ints] : last);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4L * ints, Pointer.to(source), null);
  }

  @Override
  public cl_mem subBuffer(Object buffer, int ints) {
    return CL.clCreateSubBuffer(
        (cl_mem) buffer,
        0,
        CL.CL_BUFFER_CREATE_TYPE_REGION,
        new cl_buffer_region(0, 4L * ints),
        null);
  }

  @Override
  public int launch(Object queue, Object kernel, long items) {
    try {
      return clEnqueueNDRangeKernel(
          (cl_command_queue) queue,
          (cl_kernel) kernel,
          items < 0 ? 0 : 1,
          null,
          new long[] {items},
          null,
          0,
          null,
          null);
    } catch (CLException e) {
      return e.getStatus();
    }
  }

  @Override
  public void launchInGroups(Object queue, Object kernel, long items, long groupSize) {
    clEnqueueNDRangeKernel(
        (cl_command_queue) queue,
        (cl_kernel) kernel,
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
    cl_event event = new cl_event();
    cl_event[] list = after == null ? null : new cl_event[] {(cl_event) after};
    clEnqueueNDRangeKernel(
        (cl_command_queue) queue,
        (cl_kernel) kernel,
        1,
        null,
        new long[] {1},
        null,
        after == null ? 0 : 1,
        list,
        event);
    return event;
  }

  @Override
  public void write(Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    clEnqueueWriteBuffer(
        (cl_command_queue) queue,
        (cl_mem) buffer,
        blocking,
        0,
        host.limit(),
        Pointer.to(host),
        0,
        null,
        null);
  }

  @Override
  public void read(Object queue, Object buffer, ByteBuffer host, boolean blocking) {
    clEnqueueReadBuffer(
        (cl_command_queue) queue,
        (cl_mem) buffer,
        blocking,
        0,
        host.limit(),
        Pointer.to(host),
        0,
        null,
        null);
  }

  @Override
  public void barrier(Object queue) {
    clEnqueueBarrierWithWaitList((cl_command_queue) queue, 0, null, null);
  }

  @Override
  public void finish(Object queue) {
    clFinish((cl_command_queue) queue);
  }

  @Override
  public cl_event userEvent() {
    return clCreateUserEvent(context, null);
  }

  @Override
  public void complete(Object userEvent, int status) {
    clSetUserEventStatus((cl_event) userEvent, status);
  }

  @Override
  public String queueInfo(Object queue, int name) {
    long[] words = new long[8];
    long[] size = new long[1];
    int status = clGetCommandQueueInfo((cl_command_queue) queue, name, 64, Pointer.to(words), size);
    return status + " " + size[0] + " " + Arrays.toString(words);
  }

  @Override
  public boolean isOn(Object event, Object queue) {
    cl_command_queue told = new cl_command_queue();
    clGetEventInfo(
        (cl_event) event, CL_EVENT_COMMAND_QUEUE, Sizeof.POINTER, Pointer.to(told), null);
    return told.equals(queue);
  }

  @Override
  public int askForTime(Object event) {
    try {
      return clGetEventProfilingInfo(
          (cl_event) event, CL_PROFILING_COMMAND_START, 8, Pointer.to(new long[1]), null);
    } catch (CLException e) {
      return 1000 + e.getStatus();
    }
  }

  @Override
  public void releaseQueue(Object queue) {
    clReleaseCommandQueue((cl_command_queue) queue);
  }

  @Override
  public void releaseKernel(Object kernel) {
    clReleaseKernel((cl_kernel) kernel);
  }

  @Override
  public void releaseBuffer(Object buffer) {
    clReleaseMemObject((cl_mem) buffer);
  }

  @Override
  public void releaseEvent(Object event) {
    clReleaseEvent((cl_event) event);
  }
}
