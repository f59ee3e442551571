package dev.gpuagent.analysis.lookup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.analysis.lookup.IdSearch.Numbered;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.DeviceKey;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.UnattributedWork;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The second reading of the traces: the calls of what was found, and the work beside them. */
public final class IdTimeline {
  private static final int MOST_OPERATIONS = 300_000;

  private final IdSearch search;
  private final SiteRules overrides;
  private final Map<SiteRow.Label, @Nullable Double> watts = new HashMap<>();
  private final Map<SiteRow.Label, Found.Work> work = new LinkedHashMap<>();
  private final Map<CallRow.Label, CallRow> waits = new LinkedHashMap<>();
  private final Map<DeviceKey, List<Window>> launched = new HashMap<>();
  private final List<Beside> beside = new ArrayList<>();
  private final Map<Numbered, String> ids = new HashMap<>();
  private final Map<Place, Place> places = new HashMap<>();
  private long operations;

  private record Place(DeviceKey device, @Nullable String range, @Nullable String site) {}

  private record Beside(Place place, Numbered instance, long startNs, long endNs) {}

  /** The profile is that of the whole run, by the same rules. */
  public IdTimeline(IdSearch search, Profile profile, SiteRules overrides) {
    this.search = search;
    this.overrides = overrides;
    profile.sites().forEach(row -> watts.put(row.label(), row.totals().meanWatts()));
  }

  public PartSink begin(ProcessInfo process) {
    return new Part(process);
  }

  public Found result() {
    launched.replaceAll((device, windows) -> Window.union(windows));
    long seenNs = work.values().stream().mapToLong(Found.Work::gpuNs).sum();
    List<RangeInstance> instances =
        search.found.stream().sorted(Comparator.comparingLong(RangeInstance::startNs)).toList();
    long ownNs = outermostNs(instances);
    return new Found(
        search.id,
        instances,
        seenNs >= ownNs,
        Math.max(0, seenNs - ownNs),
        work.values().stream().sorted(Comparator.comparingLong(row -> -row.gpuNs())).toList(),
        waits.values().stream().sorted(Comparator.comparingLong(row -> -row.hostNs())).toList(),
        Window.union(launched.values().stream().flatMap(List::stream).toList()).stream()
            .mapToLong(window -> window.toNs() - window.fromNs())
            .sum(),
        operations > MOST_OPERATIONS ? null : others());
  }

  /** A program may give one within another the same id. */
  private static long outermostNs(List<RangeInstance> all) {
    Map<String, Long> byRange =
        all.stream().collect(groupingBy(RangeInstance::range, summingLong(RangeInstance::gpuNs)));
    return byRange.entrySet().stream()
        .filter(
            each ->
                RangePaths.around(RangePaths.outer(each.getKey())).stream()
                    .noneMatch(byRange::containsKey))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  private List<Found.Other> others() {
    Map<DeviceKey, NavigableMap<Long, Long>> byEnd = new HashMap<>();
    launched.forEach(
        (device, windows) ->
            windows.forEach(
                each ->
                    byEnd
                        .computeIfAbsent(device, key -> new TreeMap<>())
                        .put(each.toNs(), each.fromNs())));
    Map<List<@Nullable String>, List<Beside>> rows = new LinkedHashMap<>();
    for (Beside one : beside) {
      long sharedNs = sharedNs(one, byEnd.getOrDefault(one.place.device, new TreeMap<>()));
      if (sharedNs > 0) {
        rows.computeIfAbsent(
                Arrays.asList(one.place.range, one.place.site), key -> new ArrayList<>())
            .add(new Beside(one.place, one.instance, 0, sharedNs));
      }
    }
    return rows.values().stream()
        .map(this::summarize)
        .sorted(Comparator.comparingLong(row -> -row.gpuNs()))
        .toList();
  }

  private static long sharedNs(Beside one, NavigableMap<Long, Long> startsByEnd) {
    long sum = 0;
    for (Map.Entry<Long, Long> window : startsByEnd.tailMap(one.startNs, false).entrySet()) {
      if (window.getValue() >= one.endNs) {
        break;
      }
      sum += Math.min(one.endNs, window.getKey()) - Math.max(one.startNs, window.getValue());
    }
    return sum;
  }

  private Found.Other summarize(List<Beside> alike) {
    Map<Numbered, Long> byInstance =
        alike.stream()
            .filter(one -> one.instance.number() != 0)
            .collect(groupingBy(Beside::instance, summingLong(one -> one.endNs - one.startNs)));
    Place place = alike.get(0).place;
    return new Found.Other(
        place.range == null ? null : RangePaths.shown(place.range),
        place.site,
        alike.size(),
        alike.stream().mapToLong(one -> one.endNs - one.startNs).sum(),
        byInstance.size(),
        byInstance.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(chief -> ids.get(chief.getKey()))
            .orElse(null));
  }

  private final class Part implements PartSink, EventVisitor {
    private final ProcessInfo process;
    private final SiteRules rules;
    private final long shiftNs;

    Part(ProcessInfo process) {
      this.process = process;
      rules = overrides.or(process.rules());
      shiftNs = search.shiftFor(process);
    }

    @Override
    public void on(Call call) {
      Attribute number = Attribute.find(call.attributes(), Attribute.INSTANCE);
      Numbered instance = new Numbered(process.key(), number == null ? 0 : (int) number.number());
      if (number != null && search.numbers.contains(instance)) {
        addOwn(call, rules.siteOf(call.caller().path()));
        return;
      }
      for (Operation operation : call.operations()) {
        if (isMeanwhile(operation.startNs(), operation.endNs())) {
          addOther(operation, instance, call.caller().range(), rules.siteOf(call.caller().path()));
        }
      }
    }

    @Override
    public void on(UnattributedWork other) {
      if (isMeanwhile(other.operation().startNs(), other.operation().endNs())) {
        addOther(other.operation(), new Numbered(process.key(), 0), null, null);
      }
    }

    @Override
    public void on(RangeInstance one) {
      noteId(one.number(), one.id(), one.startNs(), one.endNs());
    }

    @Override
    public void on(InstancePart part) {
      noteId(part.number(), part.id(), part.startNs(), part.endNs());
    }

    @Override
    public void accept(Event event) {
      event.visit(this);
    }

    @Override
    public void end(boolean complete) {}

    private void noteId(int number, String id, long startNs, long endNs) {
      if (isMeanwhile(startNs, endNs) && ids.size() < MOST_OPERATIONS) {
        ids.put(new Numbered(process.key(), number), id);
      }
    }

    private void addOwn(Call call, @Nullable String site) {
      long waitNs = waitNs(call);
      if (waitNs > 0) {
        CallRow row = new CallRow(new CallRow.Label(site, call.name()), 1, waitNs, 0);
        waits.merge(row.label(), row, CallRow::plus);
      }
      for (Operation each : call.operations()) {
        SiteRow.Label label = new SiteRow.Label(site, each.work().kind(), each.work().name());
        Double power = watts.get(label);
        Double joules = power == null ? null : power * (double) each.durationNs() / 1e9;
        work.merge(
            label,
            new Found.Work(label, 1, each.durationNs(), each.work().bytes(), joules),
            Found.Work::plus);
        if (++operations <= MOST_OPERATIONS) {
          launched
              .computeIfAbsent(deviceOf(each), key -> new ArrayList<>())
              .add(
                  new Window(
                      Math.min(call.startNs(), each.startNs()) + shiftNs, each.endNs() + shiftNs));
        }
      }
    }

    private void addOther(
        Operation operation, Numbered instance, @Nullable String range, @Nullable String site) {
      if (++operations <= MOST_OPERATIONS) {
        Place place =
            places.computeIfAbsent(new Place(deviceOf(operation), range, site), same -> same);
        beside.add(
            new Beside(
                place, instance, operation.startNs() + shiftNs, operation.endNs() + shiftNs));
      }
    }

    private boolean isMeanwhile(long startNs, long endNs) {
      return endNs + shiftNs >= search.fromNs && startNs + shiftNs <= search.toNs;
    }

    private DeviceKey deviceOf(Operation operation) {
      return DeviceKey.of(process, operation.queue().device());
    }
  }

  private static long waitNs(Call call) {
    if (call.kind() == CallKind.WAIT || call.attributes().contains(Attribute.BLOCKING)) {
      return call.endNs() - call.startNs();
    }
    Attribute waited = Attribute.find(call.attributes(), Attribute.SYNCHRONIZING);
    return waited == null ? 0 : waited.number();
  }
}
