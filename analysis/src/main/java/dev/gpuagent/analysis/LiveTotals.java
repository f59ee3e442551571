package dev.gpuagent.analysis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.EnergyGain;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.analysis.live.Snapshot.Series;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.totals.Holdings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Shows a running analysis as counters. A counter must neither fall nor leap, so a series keeps its
 * work when the table folds, and it is new work that gets coarser labels when there are too many.
 * Not thread-safe.
 */
public final class LiveTotals {
  /** Past this many, new work counts under the others of its line. */
  private static final int NAMED_SERIES = 1000;

  /** Past this many, it loses its outermost range too. */
  private static final int RANGED_SERIES = 1250;

  /** Past this many, it counts under the others of its device and kind. */
  static final int SERIES = 1500;

  private static final int RANGES = 100;

  /**
   * So many outermost ranges that differ only in a number stay apart, as resnet50 and resnet101.
   */
  private static final int NUMBERED_RANGES = 8;

  private static final int LABEL_LENGTH = 256;

  /** The characters of all the whole names that are kept for {@code top}. */
  private static final int WHOLE_NAMES = 256 << 10;

  private final Analysis analysis;
  private final RecordingTotals recording;
  private final SiteRules rules;

  /** Those that show the same work from some moment on; null if it is one itself. */
  private final @Nullable List<LiveTotals> views;

  private final Map<Series, Counters> series = new LinkedHashMap<>();
  private final Map<String, LiveInstances> instances = new LinkedHashMap<>();
  private final Set<String> outermostRanges = new HashSet<>();
  private final Map<String, Integer> familySizes = new HashMap<>();
  private final Map<String, String> wholeNames = new HashMap<>();
  private int wholeNamesLength;

  private static final class Counters {
    /** That of its first work. */
    @Nullable String range;

    long count;
    long gpuNs;
    long bytes;
    @Nullable Double joules;
    @Nullable Double watts;
  }

  public LiveTotals(Analysis analysis, RecordingAnalysis recording) {
    this(analysis, recording.totals, recording.totals.rules, new ArrayList<>());
  }

  private LiveTotals(
      Analysis analysis,
      RecordingTotals recording,
      SiteRules rules,
      @Nullable List<LiveTotals> views) {
    this.analysis = analysis;
    this.recording = recording;
    this.rules = rules;
    this.views = views;
  }

  /** For {@code top}. It counts from now on, with its own call sites, until it is closed. */
  public LiveTotals openView(SiteRules overrides) {
    LiveTotals view = new LiveTotals(analysis, recording, overrides.or(rules), null);
    requireNonNull(views).add(view);
    return view;
  }

  public void close(LiveTotals view) {
    requireNonNull(views).remove(view);
  }

  /** Takes what the table has just taken. */
  public void add(Key key, OperationTotals more) {
    Counters counters = countersOf(key);
    counters.count += more.count();
    counters.gpuNs += more.durationNs();
    counters.bytes += more.bytes();
    forViews(view -> view.add(key, more));
  }

  public void add(InstanceTotals more) {
    String range = labelOf(formsOf(more.range()), instances::containsKey, instances.size(), RANGES);
    instances
        .computeIfAbsent(range, label -> new LiveInstances(more.range(), views == null))
        .add(more);
    forViews(view -> view.add(more));
  }

  /**
   * Guesses the energy that the fit has not come to yet. That takes a fit too, unless it gives
   * false.
   */
  public boolean guessEnergy(long nowNs) {
    boolean fitted = false;
    for (DeviceTotals device : analysis.devices.values()) {
      fitted |= device.fit != null && device.fit.guess(nowNs);
    }
    return fitted;
  }

  /**
   * Counts so many faults of the live views with those of the recording. It precedes those of its
   * views.
   */
  public Snapshot snapshot(long nowNs, long faults) {
    for (DeviceTotals device : analysis.devices.values()) {
      if (device.fit != null && views != null) {
        device.fit.takeGains().forEach((work, gain) -> add(work.key(), gain));
      }
    }
    Map<Loss.Kind, Long> losses = new EnumMap<>(Loss.Kind.class);
    Arrays.stream(Loss.Kind.values())
        .forEach(kind -> losses.put(kind, kind == Loss.Kind.FAULT ? faults : 0));
    recording.table.losses().forEach(loss -> losses.merge(loss.kind(), loss.count(), Long::sum));
    List<Snapshot.Row> rows = new ArrayList<>();
    series.forEach(
        (labels, its) ->
            rows.add(
                new Snapshot.Row(labels, its.count, its.gpuNs, its.bytes, its.joules, its.watts)));
    return new Snapshot(
        nowNs,
        rows,
        analysis.devices.values().stream().map(this::board).toList(),
        instances(nowNs),
        memory(),
        losses,
        Map.copyOf(wholeNames));
  }

  private void add(Key key, EnergyGain gain) {
    Counters counters = countersOf(key);
    counters.joules = requireNonNullElse(counters.joules, 0.0) + gain.joules();
    counters.watts = gain.watts() != null ? gain.watts() : counters.watts;
    forViews(view -> view.add(key, gain));
  }

  private void forViews(Consumer<LiveTotals> action) {
    if (views != null) {
      views.forEach(action);
    }
  }

  private List<Snapshot.Instances> instances(long nowNs) {
    Map<String, Double> joules = new HashMap<>();
    Map<String, Long> gpuNs = new HashMap<>();
    for (Counters its : instances.isEmpty() ? List.<Counters>of() : series.values()) {
      Double watts = its.watts;
      for (String path : RangePaths.around(watts == null || its.gpuNs == 0 ? null : its.range)) {
        joules.merge(path, requireNonNull(watts) * (double) its.gpuNs / 1e9, Double::sum);
        gpuNs.merge(path, its.gpuNs, Long::sum);
      }
    }
    List<Snapshot.Instances> all = new ArrayList<>();
    instances.forEach(
        (label, its) -> {
          Long timeNs = gpuNs.get(its.path);
          Double watts = timeNs == null ? null : 1e9 * joules.getOrDefault(its.path, 0.0) / timeNs;
          all.add(its.snapshot(label, watts, nowNs));
        });
    return all;
  }

  /** Peaks are kept for the recording's own lines. Another's is the least that it can have been. */
  private List<Snapshot.Held> memory() {
    Holder.Scope scope = rules.equals(recording.rules) ? Holder.Scope.LINE : Holder.Scope.STACK;
    Map<List<?>, Snapshot.Held> lines = new LinkedHashMap<>();
    for (List<Holding> points : recording.table.holdings().all()) {
      if (points.get(0).holder().scope() == scope) {
        Snapshot.Held held = held(Holdings.whole(points));
        lines.merge(List.of(held.device(), held.site(), held.kind()), held, Snapshot.Held::plus);
      }
    }
    return List.copyOf(lines.values());
  }

  private Snapshot.Held held(Holding whole) {
    Holder line = whole.holder();
    String site = label(rules.siteOf(line.path()));
    return new Snapshot.Held(line.device(), site, line.kind(), whole.live(), whole.peakBytes());
  }

  private Snapshot.Board board(DeviceTotals device) {
    Double read = device.power.joules();
    DeviceSummary.Energy fitted = device.energy;
    MemoryLevel level = recording.table.level(device.device);
    Double used = device.power.latest(Quantity.MEMORY_USED);
    Double utilization = device.power.latest(Quantity.UTILIZATION);
    return new Snapshot.Board(
        device.device,
        device.busyNs,
        // The fit fills in what a sensor does not see.
        read == null || fitted == null ? read : (Double) Math.max(read, fitted.joules()),
        device.power.watts(),
        level == null ? null : level.bytes(),
        used == null ? null : used.longValue(),
        utilization == null ? null : utilization / 100);
  }

  /** Series never leave, so a key always gets the same one. */
  private Counters countersOf(Key key) {
    return series.computeIfAbsent(seriesOf(key), labels -> newCounters(labels, key));
  }

  private Counters newCounters(Series labels, Key key) {
    String kernel = key.name();
    if (kernel.length() > LABEL_LENGTH
        && !labels.name().equals(Text.OTHERS)
        && wholeNamesLength + kernel.length() <= WHOLE_NAMES
        && wholeNames.putIfAbsent(labels.name(), kernel) == null) {
      wholeNamesLength += kernel.length();
    }
    Counters counters = new Counters();
    counters.range = key.range();
    return counters;
  }

  private Series seriesOf(Key key) {
    String site = label(rules.siteOf(key.path()));
    String name = label(key.name());
    BiFunction<String, String, Series> of =
        (kernel, range) -> new Series(key.device(), site, key.kind(), kernel, range);
    String path = key.range();
    List<String> forms = path == null ? List.of("") : formsOf(path);
    String outermost = forms.get(forms.size() - 1);
    String finest =
        labelOf(
            forms, range -> series.containsKey(of.apply(name, range)), series.size(), NAMED_SERIES);
    Series named = of.apply(name, finest.equals(Text.OTHERS) ? outermost : finest);
    if (fits(named, NAMED_SERIES)) {
      return named;
    }
    Series ranged = of.apply(Text.OTHERS, outermost);
    if (fits(ranged, RANGED_SERIES)) {
      return ranged;
    }
    Series line = of.apply(Text.OTHERS, path == null ? "" : Text.OTHERS);
    return fits(line, SERIES)
        ? line
        : new Series(key.device(), Text.OTHERS, key.kind(), Text.OTHERS, Text.OTHERS);
  }

  private boolean fits(Series wanted, int room) {
    return series.size() < room || series.containsKey(wanted);
  }

  /**
   * A range's labels from the finest on. All keep its work within its outermost range, if any can.
   */
  private List<String> formsOf(String path) {
    String own = RangePaths.around(path).get(0);
    String outermost = outermostLabelOf(own);
    String inner = path.substring(own.length());
    List<String> forms = new ArrayList<>(List.of(path));
    if (outermost.equals(Text.OTHERS)) {
      forms.addAll(List.of(Text.withoutNumbers(path), outermost));
    } else {
      forms.add(outermost + Text.withoutNumbers(inner));
      for (String each = outermost + inner; (each = RangePaths.outer(each)) != null; ) {
        forms.add(RangePaths.join(each, Text.OTHERS));
      }
    }
    return forms.stream().map(form -> label(RangePaths.shown(form))).toList();
  }

  private String outermostLabelOf(String range) {
    String family = Text.withoutNumbers(range);
    boolean apart =
        outermostRanges.contains(range) || familySizes.getOrDefault(family, 0) < NUMBERED_RANGES;
    String label =
        labelOf(
            List.of(apart ? range : family, family),
            outermostRanges::contains,
            outermostRanges.size(),
            RANGES);
    if (outermostRanges.add(label)) {
      familySizes.merge(family, 1, Integer::sum);
    }
    return label;
  }

  /** The first form that is known or has room. The coarser, the more of the room it may use. */
  private static String labelOf(List<String> forms, Predicate<String> isKnown, int size, int room) {
    for (int i = 0; i < forms.size(); i++) {
      if (size < room * (75 + 10 * Math.min(2, i)) / 100 || isKnown.test(forms.get(i))) {
        return forms.get(i);
      }
    }
    return Text.OTHERS;
  }

  /** As it will be sent, so that two names that would arrive alike share a series. */
  private static String label(@Nullable String name) {
    return name == null ? "" : new String(Text.cut(name, LABEL_LENGTH).getBytes(UTF_8), UTF_8);
  }
}
