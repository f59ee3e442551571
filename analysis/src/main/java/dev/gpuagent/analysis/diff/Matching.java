package dev.gpuagent.analysis.diff;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Pairing.Pair;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.model.OperationKind;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the same work in two runs, although an edit has moved or renamed it. */
final class Matching {
  private static final Pattern LINE = Pattern.compile(":(\\d{1,9})\\)$");

  /** The compiler numbers lambdas and anonymous classes, so adding one renames the others. */
  private static final Pattern COMPILER_NUMBER = Pattern.compile("\\$\\d+");

  private Matching() {}

  static List<Pair<SiteRow>> sites(List<SiteRow> before, List<SiteRow> after) {
    return byName(before, after).pairs();
  }

  /** For the gate, a kernel that has taken the place of another is that one. */
  static List<Pair<SiteRow>> lines(List<SiteRow> before, List<SiteRow> after) {
    return byName(before, after)
        .bySole(
            row ->
                List.of(
                    row.label().kind() == OperationKind.KERNEL ? method(row.label().site()) : row))
        .pairs();
  }

  /** Equal lines do not come first: after a shift, one call may sit on the old line of another. */
  private static Pairing<SiteRow> byName(List<SiteRow> before, List<SiteRow> after) {
    return new Pairing<>(inLineOrder(before), inLineOrder(after))
        .by(row -> List.of(work(row), method(row.label().site())))
        .by(
            row ->
                List.of(
                    work(row),
                    method(row.label().site()),
                    row.totals().count(),
                    row.totals().bytes()))
        .by(SiteRow::label)
        .by(Matching::work);
  }

  /** Process ids, application ids and often hosts differ between runs. */
  static List<Pair<Group>> groups(Grouping grouping, List<Group> before, List<Group> after) {
    Pairing<Group> pairing = new Pairing<>(before, after).by(Group::name);
    return switch (grouping) {
      case RANGE, THREAD, KERNEL, CALLER, CALL, INSTANCE -> pairing.pairs();
      case STAGE -> pairing.by(group -> group.name().replaceFirst(".* stage ", "")).pairs();
      case HOST, PROCESS, DEVICE -> pairing.inOrder().pairs();
    };
  }

  static List<Pair<CallRow>> calls(List<CallRow> before, List<CallRow> after) {
    Comparator<CallRow> byLine = Comparator.comparingInt(row -> line(row.label().site()));
    return new Pairing<>(
            before.stream().sorted(byLine).toList(), after.stream().sorted(byLine).toList())
        .by(row -> List.of(row.label().call(), method(row.label().site())))
        .by(CallRow::label)
        .by(row -> row.label().call())
        .pairs();
  }

  static List<Pair<Finding>> findings(List<Finding> before, List<Finding> after) {
    return new Pairing<>(before, after)
        .by(finding -> List.of(finding.rule(), method(finding.chiefFrame())))
        .by(finding -> List.of(finding.rule(), method(finding.chiefFrame()), finding.advice()))
        .by(finding -> List.of(finding.rule(), finding.advice()))
        .pairs();
  }

  static Object work(SiteRow row) {
    return List.of(row.label().kind(), row.label().name());
  }

  private static String method(@Nullable String site) {
    return COMPILER_NUMBER
        .matcher(LINE.matcher(String.valueOf(site)).replaceFirst(""))
        .replaceAll("");
  }

  private static List<SiteRow> inLineOrder(List<SiteRow> rows) {
    return rows.stream()
        .sorted(
            Comparator.<SiteRow, String>comparing(row -> method(row.label().site()))
                .thenComparingInt(row -> line(row.label().site())))
        .toList();
  }

  private static int line(@Nullable String site) {
    Matcher line = LINE.matcher(String.valueOf(site));
    return line.find() ? Integer.parseInt(line.group(1)) : 0;
  }

  static Map<Object, Long> countsBySize(List<SiteRow> rows) {
    Map<Object, Long> counts = new HashMap<>();
    for (SiteRow row : rows) {
      RangeRows.sizes(row)
          .forEach(size -> counts.merge(List.of(work(row), size.size()), size.count(), Long::sum));
    }
    return counts;
  }
}
