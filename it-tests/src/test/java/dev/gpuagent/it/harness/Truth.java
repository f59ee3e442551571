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

  public List<String> kernels() {
    return rows.stream()
        .filter(row -> row[0].equals("op") && row[2].equals("kernel"))
        .map(row -> row[3])
        .toList();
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

  /** For each kind and size of buffer: "KIND LIVE_BYTES LIVE_COUNT PEAK_BYTES". */
  public List<String> memory() {
    return rows.stream()
        .filter(row -> row[0].equals("memory"))
        .map(
            row -> {
              long size = Long.parseLong(row[3]);
              long live = Long.parseLong(row[4]);
              return row[2] + " " + size * live + " " + live + " " + size * Long.parseLong(row[5]);
            })
        .toList();
  }

  /** The most device memory that was held at once on the first board. */
  public long peakBytes() {
    return Long.parseLong(
        rows.stream().filter(row -> row[0].equals("peak")).findFirst().orElseThrow()[2]);
  }

  /** For a program whose lines have no sizes of their own. */
  public void assertEqualMemory(Report report) {
    assertThat(report.devices().get(0).peakBytes())
        .isEqualTo(peakBytes())
        .isEqualTo(report.peakMemory().stream().mapToLong(Report.Share::bytes).sum());
    for (String kind : List.of("device", "managed", "pinned")) {
      assertThat(
              report.memory().stream()
                  .filter(row -> row.kind().equals(kind))
                  .mapToLong(Report.Memory::liveBytes)
                  .sum())
          .as(kind)
          .isEqualTo(
              memory().stream()
                  .filter(row -> row.startsWith(kind))
                  .mapToLong(row -> Long.parseLong(row.split(" ")[1]))
                  .sum());
    }
  }
}
