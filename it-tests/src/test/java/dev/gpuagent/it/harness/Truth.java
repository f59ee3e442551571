package dev.gpuagent.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;

/** The kernels and counts of the stand-in GPU's ledger. */
public final class Truth {
  private final List<String[]> rows;

  public record Totals(long count, long nanoseconds, long bytes) {
    public static Totals of(List<Report.Site> sites, String kind) {
      List<Report.Site> chosen = sites.stream().filter(site -> site.kind().equals(kind)).toList();
      return new Totals(
          chosen.stream().mapToLong(Report.Site::count).sum(),
          chosen.stream().mapToLong(Report.Site::gpuNs).sum(),
          chosen.stream().mapToLong(Report.Site::bytes).sum());
    }
  }

  public Truth(Path folder) {
    rows =
        Project.read(folder.resolve("ledger.tsv")).lines().map(line -> line.split("\t")).toList();
  }

  public long nanoseconds(String name) {
    return rows.stream()
        .filter(row -> row[0].equals("op") && row[3].equals(name))
        .mapToLong(row -> Long.parseLong(row[5]))
        .sum();
  }

  /** Of one kind of operation: kernel, copy or fill. */
  public Totals totals(String kind) {
    List<String[]> chosen =
        rows.stream().filter(row -> row[0].equals("op") && row[2].equals(kind)).toList();
    return new Totals(sum(chosen, 4), sum(chosen, 5), sum(chosen, 6));
  }

  /** Asserts that the report has as many operations, nanoseconds and bytes of each kind. */
  public void assertEquals(Report report) {
    for (String kind : List.of("kernel", "copy", "fill")) {
      assertThat(Totals.of(report.sites(), kind)).as(kind).isEqualTo(totals(kind));
    }
  }

  private static long sum(List<String[]> rows, int column) {
    return rows.stream().mapToLong(row -> Long.parseLong(row[column])).sum();
  }

  public long operations() {
    return rows.stream()
        .filter(row -> row[0].equals("op"))
        .mapToLong(row -> Long.parseLong(row[4]))
        .sum();
  }

  public long count(String name) {
    return Long.parseLong(
        rows.stream().filter(row -> row[1].equals(name)).findFirst().orElseThrow()[2]);
  }
}
