package dev.gpuagent.backends.opencl;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.gpuagent.backends.HostCall;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.Timing;
import dev.gpuagent.trace.model.Work;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns a finished command's stamps into an operation on the host's clock. For one thread. */
final class EventReader {
  /** Some drivers give garbage for a stamp; no real command runs for a week. */
  private static final long MAX_DURATION_NS = TimeUnit.DAYS.toNanos(7);

  private final ByteBuffer value =
      ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
  private final long address = Pointer.nativeValue(Native.getDirectBufferPointer(value));
  private final Map<Device, DeviceClock> clocks = new HashMap<>();

  /** Positive while the command is unfinished, and negative if it failed. */
  int status(long event) {
    int result = Cl.clGetEventInfo(event, Cl.EVENT_STATUS, Integer.BYTES, address, 0L);
    return result == Cl.SUCCESS ? value.getInt(0) : result;
  }

  /** Null if the stamps are missing or make no sense. */
  @Nullable Operation read(Command command, Work work) {
    boolean span = command.openingMarker != 0;
    long first = span ? command.openingMarker : command.event;
    long queued = stamp(first, Cl.PROFILING_QUEUED);
    long submitted = stamp(first, Cl.PROFILING_SUBMIT);
    long start = stamp(first, span ? Cl.PROFILING_END : Cl.PROFILING_START);
    long duration = stamp(command.event, Cl.PROFILING_END) - start;
    if (start == 0 || duration < 0 || duration > MAX_DURATION_NS) {
      return null;
    }
    HostCall call = command.call;
    DeviceClock clock =
        clocks.computeIfAbsent(command.queue.track.device(), device -> new DeviceClock());
    boolean queuedIsSound = queued != 0 && Math.abs(start - queued) < MAX_DURATION_NS;
    clock.observe(
        queuedIsSound ? queued : start,
        call.startNs,
        queuedIsSound ? call.endNs : System.nanoTime());
    // Relative to the start, which compresses far better. Drivers do not all keep them in order.
    List<Attribute> stamps =
        queuedIsSound && submitted != 0
            ? List.of(
                Attribute.of("queued_to_start_ns", start - queued),
                Attribute.of("submit_to_start_ns", start - submitted))
            : List.of();
    return new Operation(
        command.queue.track,
        work,
        Math.max(call.startNs, clock.toHost(start)),
        duration,
        span ? Timing.SPAN : Timing.DEVICE,
        stamps);
  }

  private long stamp(long event, int name) {
    return Cl.clGetEventProfilingInfo(event, name, Long.BYTES, address, 0) == Cl.SUCCESS
        ? value.getLong(0)
        : 0;
  }
}
