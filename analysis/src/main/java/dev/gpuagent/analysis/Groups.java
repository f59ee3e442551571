package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Task;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits the rows of a report another way. That costs nothing until it is asked for. */
final class Groups {
  private final Totals totals = new Totals();
  private final Map<SiteRow.Label, Totals> sites = new LinkedHashMap<>();
  private final Peers processes = new Peers();
  private @Nullable String program;

  private Groups() {}

  /** The costliest first. */
  static List<Group> of(Grouping grouping, List<SiteRow> rows, SiteRules rules) {
    Map<String, Groups> members = new LinkedHashMap<>();
    Programs programs = new Programs(rows);
    Peers peers = new Peers();
    for (SiteRow row : rows) {
      for (SiteRow.Part part : row.parts) {
        for (String name : namesOf(grouping, row, part, rules).toList()) {
          members.computeIfAbsent(name, unused -> new Groups()).add(grouping, row, part, programs);
          if (grouping.hasPeers()) {
            peers.add(name, programs.of(part.process()), part.totals().gpuNs());
          }
        }
      }
    }
    Set<String> stragglers = Set.copyOf(peers.stragglers());
    return members.entrySet().stream()
        .map(
            entry ->
                entry
                    .getValue()
                    .summarize(
                        grouping == Grouping.RANGE
                            ? RangePaths.shown(entry.getKey())
                            : entry.getKey(),
                        stragglers.contains(entry.getKey())))
        .sorted(Comparator.comparingLong(group -> -group.totals().gpuNs()))
        .toList();
  }

  private static Stream<String> namesOf(
      Grouping grouping, SiteRow row, SiteRow.Part part, SiteRules rules) {
    Key key = part.key();
    return switch (grouping) {
      case HOST -> Stream.of(part.process().host());
      case PROCESS -> Stream.of(nameOf(part.process()));
      case DEVICE -> Stream.of(part.process().host() + " " + part.device());
      case STAGE -> Stream.ofNullable(key.stage()).map(Task::stageName);
      case RANGE -> RangePaths.around(key.range()).stream();
      case THREAD -> Stream.of(requireNonNullElse(part.sums().row.thread(), "(unknown)"));
      case KERNEL -> Stream.of(key.name());
      // A method that recurs counts once. A stack that was not kept still has its call site.
      case CALLER ->
          Stream.concat(
                  key.path().frames().stream().filter(rules::isProgram).map(Frame::function),
                  Stream.ofNullable(row.label().site()).map(Frame::functionOf))
              .distinct();
      case CALL, INSTANCE -> Stream.empty();
    };
  }

  private static String nameOf(ProcessInfo process) {
    return process.host() + " pid " + process.pid();
  }

  private void add(Grouping grouping, SiteRow row, SiteRow.Part part, Programs programs) {
    totals.add(part.totals());
    sites.computeIfAbsent(row.label(), label -> new Totals()).add(part.totals());
    if (grouping == Grouping.STAGE) {
      processes.add(nameOf(part.process()), programs.of(part.process()), part.totals().gpuNs());
    } else if (grouping == Grouping.PROCESS) {
      program = part.process().name();
    }
  }

  private Group summarize(String name, boolean straggler) {
    List<Group.SiteShare> shares =
        sites.entrySet().stream()
            .map(entry -> new Group.SiteShare(entry.getKey(), entry.getValue()))
            .sorted(Comparator.comparingLong(share -> -share.totals().gpuNs()))
            .toList();
    String slowest = processes.stragglers().stream().findFirst().orElse(null);
    return new Group(name, totals, shares, straggler, slowest, program);
  }
}
