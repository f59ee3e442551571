package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.totals.Detail;
import dev.gpuagent.model.totals.InstanceSums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the tables of all recordings up by call site. */
final class Rows {
  final Set<Detail> folded = EnumSet.noneOf(Detail.class);
  private final Map<DeviceTotals, Totals> byDevice = new HashMap<>();
  private final Map<DeviceTotals, Long> peakBytes = new HashMap<>();
  private final Map<SiteRow.Label, SiteRow> sites = new LinkedHashMap<>();
  private final Map<CallRow.Label, CallRow> calls = new LinkedHashMap<>();
  private final Map<Profile.Failure, Long> failures = new LinkedHashMap<>();
  private final Map<Profile.Missing, Long> missing = new LinkedHashMap<>();
  private final Map<String, Map<InstanceSums, Long>> instances = new LinkedHashMap<>();

  Rows(List<RecordingTotals> recordings, Map<DeviceTotals, String> deviceNames, long originNs) {
    recordings.forEach(recording -> add(recording, deviceNames, originNs));
    Map<SiteRow.Label, SiteRow> firstOfLine = new HashMap<>();
    sites.forEach(
        (label, row) ->
            firstOfLine.putIfAbsent(new SiteRow.Label(label.site(), label.kind(), ""), row));
    recordings.forEach(
        recording ->
            recording.table.losses().forEach(loss -> add(loss, recording.rules, firstOfLine)));
  }

  List<SiteRow> sites() {
    return costliestFirst(sites.values().stream(), row -> row.totals().gpuNs());
  }

  /** Those that did any work. */
  List<DeviceSummary> devices(Map<DeviceTotals, String> names, ShortNames kernels) {
    List<DeviceSummary> summaries = new ArrayList<>();
    names.forEach(
        (device, name) -> {
          Totals totals = byDevice.get(device);
          if (totals != null) {
            summaries.add(device.summarize(name, totals.spanNs(), peakBytes.get(device), kernels));
          }
        });
    return summaries;
  }

  List<CallRow> calls() {
    return costliestFirst(calls.values().stream(), CallRow::hostNs);
  }

  List<InstanceRow> instances() {
    Map<String, Totals> ranges = new HashMap<>();
    for (SiteRow row : instances.isEmpty() ? List.<SiteRow>of() : sites.values()) {
      for (SiteRow.Part part : row.parts) {
        RangePaths.around(part.key().range())
            .forEach(
                path -> ranges.computeIfAbsent(path, unused -> new Totals()).add(part.totals()));
      }
    }
    return costliestFirst(
        instances.entrySet().stream()
            .map(
                each ->
                    InstanceRow.of(
                        each.getKey(),
                        each.getValue(),
                        ranges.getOrDefault(each.getKey(), new Totals())))
            .filter(row -> row.count() > 0 || !row.slowest().isEmpty()),
        InstanceRow::gpuNs);
  }

  List<Profile.Failure> failures() {
    return failures.entrySet().stream()
        .map(
            each ->
                new Profile.Failure(
                    each.getKey().site(),
                    each.getKey().call(),
                    each.getKey().error(),
                    each.getValue()))
        .toList();
  }

  List<Profile.Missing> missing() {
    return missing.entrySet().stream()
        .map(
            each ->
                new Profile.Missing(each.getKey().kind(), each.getKey().reason(), each.getValue()))
        .toList();
  }

  private void add(
      RecordingTotals recording, Map<DeviceTotals, String> deviceNames, long originNs) {
    recording.shareOut(
        (sums, energy) -> {
          Key key = sums.row.key();
          DeviceTotals device = recording.device(key.device());
          Totals totals = new Totals(sums, recording.shiftNs, energy);
          sites
              .computeIfAbsent(
                  new SiteRow.Label(recording.rules.siteOf(key.path()), key.kind(), key.name()),
                  SiteRow::new)
              .add(
                  new SiteRow.Part(
                      recording.process, requireNonNull(deviceNames.get(device)), sums, totals));
          byDevice.computeIfAbsent(device, unused -> new Totals()).add(totals);
          Arrays.stream(Detail.values())
              .filter(detail -> detail.isFoldedIn(sums.row))
              .forEach(folded::add);
        });
    recording
        .table
        .peaks()
        .forEach(
            peak -> peakBytes.merge(recording.shared.of(peak.device()), peak.bytes(), Math::max));
    recording.table.calls().forEach(each -> add(each, recording.rules.siteOf(each.path())));
    recording
        .table
        .instances()
        .forEach(
            (range, sums) ->
                instances
                    .computeIfAbsent(range, unused -> new LinkedHashMap<>())
                    .put(sums, recording.shiftNs - originNs));
  }

  private void add(CallTotals more, @Nullable String site) {
    String error = more.error();
    CallRow row =
        new CallRow(
            new CallRow.Label(site, more.name()),
            more.count(),
            more.hostNs(),
            error == null ? 0 : more.count());
    calls.merge(row.label(), row, CallRow::plus);
    if (error != null) {
      failures.merge(new Profile.Failure(site, more.name(), error, 0), more.count(), Long::sum);
    }
  }

  /**
   * Work whose records were lost goes by its call's name, and so marks its line's first row of that
   * kind.
   */
  private void add(Loss loss, SiteRules rules, Map<SiteRow.Label, SiteRow> firstOfLine) {
    missing.merge(new Profile.Missing(loss.kind(), loss.reason(), 0), loss.count(), Long::sum);
    Loss.Place place = loss.place();
    if (place != null && loss.kind().countsOperations()) {
      SiteRow.Label label =
          new SiteRow.Label(rules.siteOf(place.path()), place.kind(), place.name());
      boolean byCall =
          !sites.containsKey(label)
              && calls.containsKey(new CallRow.Label(label.site(), label.name()));
      SiteRow row =
          byCall ? firstOfLine.get(new SiteRow.Label(label.site(), label.kind(), "")) : null;
      (row != null ? row : sites.computeIfAbsent(label, SiteRow::new)).missing += loss.count();
    }
  }

  private static <T> List<T> costliestFirst(Stream<T> rows, ToLongFunction<T> cost) {
    return rows.sorted(Comparator.comparingLong(cost).reversed()).toList();
  }
}
