package dev.gpuagent.backends.opencl;

import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Timing;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns a finished command's stamps into an operation on the host's clock. */
final class CommandTimes {
  /** Some drivers give garbage for a stamp; no real command runs for a week. */
  private static final long MAX_DURATION_NS = TimeUnit.DAYS.toNanos(7);

  /**
   * Rusticl gives every command the stamps 0, 1, 2 and 3. A real command may be as short, but does
   * not end within so few ticks of its clock's zero.
   */
  private static final long MAX_PLACEHOLDER = 16;

  private static final String UNUSABLE = "the driver gave no usable timestamps";
  private static final String PLACEHOLDERS = "the driver's timestamps are placeholders";

  private final EventBatch marker = new EventBatch(1);
  private final List<DeviceClock> clocks = new ArrayList<>();
  private final List<ClockRate> rates = new ArrayList<>();
  private final Faults faults;

  CommandTimes(Faults faults) {
    this.faults = faults;
  }

  /** Times a record whose entry in the batch is complete. Gives why it cannot, or null. */
  @Nullable String apply(EventBatch batch, Records records, int index) {
    boolean span = records.marker(index) != 0;
    if (span && !readMarker(records.marker(index))) {
      return UNUSABLE;
    }
    EventBatch first = span ? marker : batch;
    int at = span ? 0 : index;
    long queued = first.stamp(at, EventBatch.QUEUED);
    long submitted = first.stamp(at, EventBatch.SUBMITTED);
    long start = first.stamp(at, span ? EventBatch.END : EventBatch.START);
    long end = batch.stamp(index, EventBatch.END);
    long duration = end - start;
    if (start == 0 || duration < 0 || duration > MAX_DURATION_NS) {
      return UNUSABLE;
    } else if (start > 0 && end <= MAX_PLACEHOLDER) {
      return PLACEHOLDERS;
    }
    while (clocks.size() <= records.device(index)) {
      clocks.add(new DeviceClock());
      rates.add(new ClockRate(System::nanoTime));
    }
    ClockRate rate = rates.get(records.device(index));
    long calledNs = records.startNs(index);
    boolean queuedIsSound = queued != 0 && Math.abs(start - queued) < MAX_DURATION_NS;
    if (rate.observe(queuedIsSound ? queued : start, calledNs)) {
      clocks.set(records.device(index), new DeviceClock());
      faults.costly =
          new IllegalStateException(
              String.format(
                  Locale.ROOT,
                  "a device's clock counts in units of %.3g ns, and its first commands were timed"
                      + " wrongly",
                  rate.tickNs()));
    }
    DeviceClock clock = clocks.get(records.device(index));
    clock.observe(
        rate.toNs(queuedIsSound ? queued : start),
        calledNs,
        queuedIsSound ? records.endNs(index) : System.nanoTime());
    records.time(
        index,
        span ? Timing.SPAN : Timing.DEVICE,
        Math.max(calledNs, clock.toHost(rate.toNs(start))),
        rate.lengthNs(duration));
    if (queuedIsSound && submitted != 0) {
      // Relative to the start, which compresses far better. Drivers do not all keep them in order.
      records.addExtras(
          index,
          Extras.QUEUE_TIMES,
          rate.lengthNs(start - queued),
          rate.lengthNs(start - submitted));
    }
    return null;
  }

  private boolean readMarker(long event) {
    marker.set(0, event);
    marker.read(1, false);

    return marker.status(0) == Cl.COMPLETE;
  }
}
