package dev.gpuagent.backends.opencl;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.MemoryFailures;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.recorder.Allocations;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Recorder;
import org.jspecify.annotations.Nullable;

/** The OpenCL back end of one recording, as the program's threads use it. */
public final class OpenCl {
  public final Queues queues;

  public final Allocations memory;
  final Kernels kernels;

  private final ClDevices devices;

  /** Whether the program has run a command buffer or a native kernel. */
  volatile boolean hasUnseenArguments;

  private final Recorder recorder;
  private final MemoryFailures failures;
  private final Poller poller;

  /** Throws UnsatisfiedLinkError where there is no OpenCL. */
  OpenCl(GpuApi.Context context) {
    Cl.link();
    recorder = context.recorder();
    devices = new ClDevices(context);
    kernels = new Kernels(recorder.symbols);
    queues = new Queues(devices, recorder.symbols, context.log());
    memory = recorder.memory.newTable();
    failures = context.failures();
    poller = new Poller(recorder.sink, queues);
    context.timeWith(poller);
  }

  /** Precedes an enqueue. False if the handle is no queue, so that the call will fail. */
  public boolean begin(Command command, FlatRecord record, long queueHandle, Command.Waits waits) {
    ClQueue queue = queues.get(queueHandle);
    if (queue == null) {
      return false;
    }
    place(record, queue);
    command.begin(queue, recorder.hasRoom(), waits);
    return true;
  }

  /** For an enqueue that a hook has seen, as is the next. */
  void place(FlatRecord record, long queue, long device, long properties) {
    place(record, queues.seenBelow(queue, device, properties));
  }

  /** Takes a reference to the event over. */
  void post(FlatRecord record, long event) {
    record.event = event;
    record.awaitsWork = recorder.hasRoom();
    if (!record.awaitsWork) {
      poller.abandon(record);
      record.untimedBecause = recorder.symbols.names.idOf(DeviceTimer.CROWDED_OUT);
      record.event = record.marker = 0;
    }
    recorder.post(record);
  }

  /** Has the device's sensor read from now on, ahead of its first work. */
  public void use(long device) {
    if (device != 0) {
      devices.use(device);
    }
  }

  private void place(FlatRecord record, ClQueue queue) {
    record.lane = queue.lane;
    record.device = queue.device.id();
    record.queue = queue.track;
  }

  /** Follows the enqueue and {@link Command#enqueued}. */
  public void post(Command command, FlatRecord record) {
    if (record.error != 0 || !command.isTimed()) {
      record.untimedBecause =
          record.error != 0 ? 0 : recorder.symbols.names.idOf(command.whyUntimed());
      command.release();
    } else {
      record.awaitsWork = true;
      command.moveEventsTo(record);
    }
    recorder.post(record);
  }

  /** Posts a release of its own for each, as the call's record must wait for its command. */
  void freed(long address, FlatRecord call) {
    FlatRecord release = call.copy();
    release.queue = 0;
    release.note = address;
    release.bytes = memory.released(address, call);
    if (release.bytes != 0) {
      recorder.post(release);
    }
  }

  /** Memory belongs to a context, and is counted on the first of its devices. */
  @Nullable Device deviceOf(long handle) {
    return handle == 0 ? null : devices.of(handle);
  }

  void lackedMemory(GpuCall call, @Nullable Device device, MemoryKind kind, long askedBytes) {
    if (device != null) {
      failures.add(call, device, kind, askedBytes);
    }
  }

  boolean seesAllWritesTo(long buffer) {
    return !hasUnseenArguments && memory.isOnlyHandle(buffer);
  }
}
