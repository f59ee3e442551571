package dev.gpuagent.model.totals;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.SizeTotals;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Stretches;
import dev.gpuagent.model.UnattributedWork;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the operations, calls, losses and instances of one recording, whether they come one by
 * one or as totals. The recorder, the trace's folded parts, the summary and every report use this
 * one table.
 */
public final class TotalsTable implements EventVisitor {
  private static final int RECENT = 1024;
  private static final int FAILURES = 16;

  /** Hears of the operations, under the keys that they were added to. */
  public interface Listener {
    void operation(Key key, long startNs, long endNs);

    default void totals(Key key, OperationTotals totals) {}
  }

  private record CallKey(CallPath path, String name, @Nullable String error) {}

  private record LossKey(Loss.Kind kind, String reason, Loss.@Nullable Place place) {}

  /** Where the calls go that are like one. */
  private record Recent(
      Call like,
      @Nullable Tally calls,
      @Nullable OperationSums operations,
      @Nullable Geometry geometry,
      long size,
      long bytes) {}

  private final Folding folding;
  private final SiteRules rules;

  /** Whether it keeps threads, geometries and sizes, which only reports show. */
  private final boolean detailed;

  private final @Nullable TimeDetail time;
  private final Listener listener;
  private final Section<Row, OperationSums> operations;
  private final Section<CallKey, Tally> calls;
  private final Section<LossKey, Tally> losses;
  private final Section<String, InstanceSums> instances;
  private final Map<Device, Stretches> busy = new LinkedHashMap<>();
  private final Map<Device, MemoryLevel> peaks = new LinkedHashMap<>();
  private final Map<Device, MemoryLevel> levels = new LinkedHashMap<>();
  private final Holdings holdings;

  /** The latest of each of the latest lines. */
  private final Map<@Nullable Frame, OutOfMemory> failures = new LinkedHashMap<>();

  private @Nullable Recent[] recent = new Recent[0];

  /** Without {@code time}, it keeps no times but each row's first and last. */
  public TotalsTable(
      Folding folding,
      SiteRules rules,
      boolean detailed,
      @Nullable TimeDetail time,
      Listener listener) {
    this.folding = folding;
    this.rules = rules;
    this.detailed = detailed;
    this.time = time;
    this.listener = listener;
    operations =
        new Section<>(
            folding,
            440,
            (row, weight) -> folding.fold(row, rules, weight),
            row -> new OperationSums(row, folding));
    calls = new Section<>(folding, 120, this::fold, key -> new Tally(key.error != null));
    losses = new Section<>(folding, 140, this::fold, key -> new Tally(true));
    instances = new Section<>(folding, 2400, folding::range, range -> new InstanceSums(folding));
    holdings = folding.newHoldings();
    folding.join(this);
  }

  @Override
  public void accept(Call like, CallTimes times) {
    folding.makeRoom();
    recent = recent.length == 0 ? new Recent[RECENT] : recent;
    int slot = System.identityHashCode(like) & (RECENT - 1);
    Recent known = recent[slot];
    if (known == null || !isSame(known.like, like)) {
      Operation operation = like.operations().isEmpty() ? null : like.operations().get(0);
      known =
          new Recent(
              like,
              like.sequel() ? null : callsOf(like),
              operation == null ? null : sumsOf(operation, like.caller()),
              operation != null && detailed ? Geometry.of(operation) : null,
              operation == null ? 0 : sizeOf(operation),
              operation == null ? 0 : operation.work().bytes());
      recent[slot] = known;
    }
    long calledNs = times.values[CallTimes.START];
    if (known.calls != null) {
      known.calls.count++;
      known.calls.hostNs += times.values[CallTimes.END] - calledNs;
    }
    if (known.operations != null) {
      long startNs = times.values[CallTimes.OPERATION_START];
      folding.histogramBytes += known.operations.delays.add(startNs - calledNs);
      known.operations.geometries.add(known.geometry, times.values[CallTimes.DURATION]);
      known.operations.sizes.add(known.size, times.values[CallTimes.DURATION]);
      add(known.operations, startNs, times.values[CallTimes.DURATION], known.bytes);
    }
  }

  @Override
  public void on(Call call) {
    folding.makeRoom();
    if (!call.sequel()) {
      Tally tally = callsOf(call);
      tally.count++;
      tally.hostNs += call.endNs() - call.startNs();
    }
    for (Operation operation : call.operations()) {
      folding.makeRoom();
      OperationSums sums = sumsOf(operation, call.caller());
      folding.histogramBytes += sums.delays.add(operation.startNs() - call.startNs());
      add(sums, operation);
    }
  }

  @Override
  public void on(UnattributedWork work) {
    folding.makeRoom();
    add(sumsOf(work.operation(), null), work.operation());
  }

  @Override
  public void on(OperationTotals more) {
    folding.makeRoom();
    OperationSums sums = operations.get(new Row(more.key(), detailed ? more.thread() : null));
    sums.sizes.add(more.knownSizes());
    folding.histogramBytes += sums.durations.add(more.durations()) + sums.delays.add(more.delays());
    sums.count += more.count();
    sums.bytes += more.bytes();
    more.geometries().forEach(sums.geometries::add);
    for (Stretch stretch : more.busy()) {
      addTime(sums, stretch.startNs(), stretch.endNs(), stretch.busyNs());
    }
    listener.totals(sums.row.key(), more);
  }

  @Override
  public void on(CallTotals more) {
    folding.makeRoom();
    Tally tally = calls.get(new CallKey(more.path(), more.name(), more.error()));
    tally.count += more.count();
    tally.hostNs += more.hostNs();
  }

  @Override
  public void on(Loss loss) {
    folding.makeRoom();
    Tally tally = losses.get(new LossKey(loss.kind(), loss.reason(), loss.place()));
    tally.count += loss.count();
    tally.latestNs = Math.max(tally.latestNs, loss.timeNs());
  }

  @Override
  public void on(InstanceTotals more) {
    folding.makeRoom();
    instances.get(more.range()).add(more);
  }

  @Override
  public void on(RangeInstance instance) {
    folding.makeRoom();
    instance.rankIn(instances.get(instance.range()).slowest);
  }

  @Override
  public void on(MemoryLevel next) {
    peaks.merge(next.device(), next, (peak, same) -> next.bytes() > peak.bytes() ? next : peak);
    levels.merge(next.device(), next, (last, same) -> next.timeNs() >= last.timeNs() ? next : last);
  }

  @Override
  public void on(Holding next) {
    holdings.add(next);
  }

  @Override
  public void on(OutOfMemory failure) {
    Frame site = rules.callSite(failure.path());
    failures.remove(site);
    failures.put(site, failure);
    if (failures.size() > FAILURES) {
      failures.remove(failures.keySet().iterator().next());
    }
  }

  /** Takes time in which the device was not known to be busy before. */
  public void addBusy(Device device, long startNs, long endNs, long busyNs) {
    if (time != null) {
      keep(time, busy.computeIfAbsent(device, unused -> new Stretches()), startNs, endNs, busyNs);
    }
  }

  public Collection<OperationSums> operations() {
    return operations.entries.values();
  }

  public Stream<CallTotals> calls() {
    return calls.entries.entrySet().stream().map(each -> toEvent(each.getKey(), each.getValue()));
  }

  public Stream<Loss> losses() {
    return losses.entries.entrySet().stream().map(each -> toEvent(each.getKey(), each.getValue()));
  }

  /** By range. */
  public Map<String, InstanceSums> instances() {
    return instances.entries;
  }

  public Holdings holdings() {
    return holdings;
  }

  /** The latest last. */
  public Collection<OutOfMemory> failures() {
    return failures.values();
  }

  /** The most memory that was held on each device. */
  public Collection<MemoryLevel> peaks() {
    return peaks.values();
  }

  /** What was held last; null if no allocation was seen. */
  public @Nullable MemoryLevel level(Device device) {
    return levels.get(device);
  }

  /**
   * Hands all over as events, which ends its use. If the sink throws, the next call goes on with
   * the same event.
   */
  public void drain(EventSink sink) {
    folding.settle();
    levels.values().removeAll(peaks.values());
    for (Map<?, ? extends Event> kept : List.of(peaks, levels, failures)) {
      for (Iterator<? extends Event> all = kept.values().iterator(); all.hasNext(); all.remove()) {
        sink.accept(all.next());
      }
    }
    holdings.drain(sink);
    operations.drain((row, sums) -> sink.accept(sums.toEvent()));
    for (Device device : List.copyOf(busy.keySet())) {
      sink.accept(new DeviceBusy(device, requireNonNull(busy.get(device)).toList()));
      busy.remove(device);
    }
    calls.drain((key, tally) -> sink.accept(toEvent(key, tally)));
    losses.drain((key, tally) -> sink.accept(toEvent(key, tally)));
    instances.drain((range, sums) -> sums.drain(range, sink));
  }

  /** The key that such work counts under now. */
  public Key fold(Key key) {
    return folding.fold(new Row(key, null), rules, 0).key();
  }

  void refold() {
    Arrays.fill(recent, null);
    List.of(operations, calls, losses, instances).forEach(Section::refold);
  }

  Stream<Histogram> histograms() {
    return Stream.concat(
        operations().stream()
            .flatMap(
                sums ->
                    Stream.concat(Stream.of(sums.durations, sums.delays), sums.sizes.histograms())),
        instances().values().stream().flatMap(sums -> sums.usage.histograms()));
  }

  /** What its entries would take if they had no detail below the line. */
  long bytesByLine() {
    long rows =
        operations().stream()
            .map(sums -> sums.row.key())
            .map(
                key ->
                    Arrays.asList(
                        rules.callSite(key.path()), key.kind(), key.device(), key.timing()))
            .distinct()
            .count();
    long lines =
        calls.entries.keySet().stream().map(key -> rules.callSite(key.path)).distinct().count();
    return rows * operations.entryBytes + lines * calls.entryBytes;
  }

  private Tally callsOf(Call call) {
    return calls.get(new CallKey(call.caller().path(), call.name(), call.error()));
  }

  private OperationSums sumsOf(Operation operation, @Nullable Caller caller) {
    return operations.get(
        new Row(
            Key.of(operation, caller), detailed && caller != null ? caller.thread().name() : null));
  }

  private void add(OperationSums sums, Operation operation) {
    sums.geometries.add(detailed ? Geometry.of(operation) : null, operation.durationNs());
    sums.sizes.add(sizeOf(operation), operation.durationNs());
    add(sums, operation.startNs(), operation.durationNs(), operation.work().bytes());
  }

  private long sizeOf(Operation operation) {
    return detailed ? SizeTotals.sizeOf(operation.work()) : 0;
  }

  private void add(OperationSums sums, long startNs, long durationNs, long bytes) {
    folding.histogramBytes += sums.durations.add(durationNs);
    sums.count++;
    sums.bytes += bytes;
    addTime(sums, startNs, startNs + durationNs, durationNs);
    listener.operation(sums.row.key(), startNs, startNs + durationNs);
  }

  private void addTime(OperationSums sums, long startNs, long endNs, long busyNs) {
    sums.addTime(startNs, endNs, busyNs);
    if (time != null) {
      keep(time, sums.busy, startNs, endNs, busyNs);
    }
  }

  private void keep(TimeDetail detail, Stretches stretches, long startNs, long endNs, long busyNs) {
    if (detail.add(stretches, startNs, endNs, busyNs)) {
      detail.coarsen(
          Stream.concat(busy.values().stream(), operations().stream().map(sums -> sums.busy))
              .toList());
    }
  }

  private CallKey fold(CallKey key, long weight) {
    return new CallKey(
        folding.path(key.path, rules, weight),
        folding.name(key.name, weight),
        key.error == null ? null : folding.name(key.error, weight));
  }

  /** A place weighs as little as the work that has no time. */
  private LossKey fold(LossKey key, long weight) {
    Loss.Place place = key.place;
    return new LossKey(
        key.kind,
        folding.name(key.reason, weight),
        place == null
            ? null
            : new Loss.Place(
                folding.path(place.path(), rules, 1), place.kind(), folding.name(place.name(), 1)));
  }

  private static CallTotals toEvent(CallKey key, Tally tally) {
    return new CallTotals(key.path, key.name, key.error, tally.count, tally.hostNs);
  }

  private static Loss toEvent(LossKey key, Tally tally) {
    return new Loss(tally.latestNs, key.kind, key.reason, tally.count, key.place);
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isSame(Call one, Call other) {
    return one == other;
  }
}
