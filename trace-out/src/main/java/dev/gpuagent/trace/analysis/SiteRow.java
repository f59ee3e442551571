package dev.gpuagent.trace.analysis;

import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.CappedMap;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.Timing;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row of the report: one kind of work, under one name, from one line. */
public final class SiteRow {
  /** The site is null for unattributed work, and when no stack was taken. */
  public record Key(@Nullable String site, OperationKind kind, String name) {}

  private final Key key;
  private final Totals totals = new Totals();
  private final Durations durations = new Durations();
  private final Durations delays = new Durations();
  private final CappedMap<CallPath, Totals> stacks =
      new CappedMap<>(2000, path -> CallPath.NONE, path -> new Totals());
  private Timing timing = Timing.DEVICE;
  private boolean ranOnCpu;

  SiteRow(Key key) {
    this.key = key;
  }

  void time(Operation operation, @Nullable Call call) {
    durations.add(operation.durationNs());
    ranOnCpu |= operation.queue().device().isCpu();
    if (call != null) {
      delays.add(operation.startNs() - call.startNs());
    }
    if (operation.timing() != Timing.DEVICE) {
      timing = operation.timing();
    }
  }

  Totals stack(CallPath path) {
    return stacks.get(path);
  }

  public Key key() {
    return key;
  }

  public Totals totals() {
    return totals;
  }

  public Durations durations() {
    return durations;
  }

  /** From the start of the Java call to the start of the operation. */
  public Durations delays() {
    return delays;
  }

  public Map<CallPath, Totals> stacks() {
    return stacks.entries();
  }

  public boolean ranOnCpu() {
    return ranOnCpu;
  }

  /** The less exact way, if the row's operations were timed in several. */
  public Timing timing() {
    return timing;
  }
}
