package dev.gpuagent.backends.opencl;

import dev.gpuagent.backends.Collector;
import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.MemoryLedger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The OpenCL back end of one recording, as the program's threads use it. */
public final class OpenCl {
  public final Queues queues;
  public final Kernels kernels = new Kernels();
  public final MemoryLedger memory;

  private final ClDevices devices;
  private final Poller poller;

  /** Throws UnsatisfiedLinkError where there is no OpenCL. */
  public OpenCl(Collector collector) {
    Cl.link();
    devices = new ClDevices(collector.devices);
    queues = new Queues(devices, collector);
    memory = new MemoryLedger(collector.inbox::offer);
    poller = new Poller(collector.inbox, queues);
    collector.add(poller);
  }

  /** Precedes an enqueue. Null if the handle is no queue, so that the call will fail. */
  public @Nullable Command begin(HostCall call, long queueHandle) {
    ClQueue queue = queues.get(queueHandle);
    return queue == null ? null : new Command(call, queue, poller);
  }

  /** Memory belongs to a context, and is counted on the first of its devices. */
  public void allocated(long context, long handle, long bytes) {
    long device = Info.CONTEXT.number(context, Cl.CONTEXT_DEVICES);
    if (device != 0) {
      memory.allocated(handle, devices.of(device), bytes, System.nanoTime());
    }
  }

  public long sizeOf(long memoryObject) {
    return Info.MEMORY.number(memoryObject, Cl.MEM_SIZE);
  }

  public long pixelSizeOf(long image) {
    return Info.IMAGE.number(image, Cl.IMAGE_ELEMENT_SIZE);
  }

  /** Equal for the same source on the same device; 0 for a program that has no source. */
  public long sourceHashOf(long program) {
    byte[] source = Info.PROGRAM.bytes(program, Cl.PROGRAM_SOURCE);
    return source.length <= 1
        ? 0
        : ((long) Arrays.hashCode(source) << 32) ^ Info.PROGRAM.number(program, Cl.PROGRAM_DEVICES);
  }
}
