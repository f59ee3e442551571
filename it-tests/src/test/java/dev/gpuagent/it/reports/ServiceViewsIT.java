package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.service.Kernels;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests and memory in the page, in pprof, and in a part of the run. */
class ServiceViewsIT {
  @TempDir static Path folder;

  private static String victim;

  @BeforeAll
  static void record() {
    Launch launch = Framework.SDK.launch(folder, "jcuda", "on").onStandIn(Kernels.SCENARIO);
    try (Running program = launch.agent().start().awaitOutput("ready")) {
      victim = program.ask("contending").split("[ -]")[3];
      Stream.of("renamed", "allocating").forEach(program::ask);
      program.finish().succeeded();
    }
  }

  @Test
  void thePageHasBoth() {
    report("-o", "page.html");

    List<String> said =
        Browser.run(
            folder.resolve("page.html"),
            """
            const cells = (row) => [...row.cells].map((it) => it.textContent).join("|");
            const maximum = one("#instances tr", "victim").nextSibling.nextSibling;
            say(cells(one("#instances tr", "hog")));
            maximum.click();
            say(cells(maximum) + "|" + texts("#instances table table td"));
            say(cells(one("#memory tr", "POST /models")));
            one("#weights button", "Peak memory").click();
            say(one("#frames button").textContent);
            """);
    assertThat(said.get(0)).startsWith("hog|1|Median|300 ms|0 ns|");
    assertThat(said.get(1)).startsWith("||Maximum|201 \u00b5s|").contains("|4.00 KiB|", victim);
    assertThat(said.get(2)).isEqualTo("POST /models|device|3.00 MiB|3.00 MiB|1");
    assertThat(said.get(3)).contains("4.00 MiB");
  }

  @Test
  void pprofWeighsByMemory() {
    report("--weight", "memory", "-o", "peak.pprof");

    assertThat(
            new Command(folder, "go", "tool", "pprof", "-top", "-cum", "peak.pprof")
                .run()
                .succeeded()
                .out())
        .contains("of 4MB total")
        .containsPattern("3MB +75.00% .*WithSdk.allocating");
  }

  @Test
  void aWindowHasWhatWasHeldThen() {
    Report.Instance last =
        Report.in(folder).instances().stream()
            .filter(row -> row.range().equals("POST /models"))
            .findAny()
            .orElseThrow()
            .slowest()
            .get(0);

    assertThat(held("--to", last.from())).containsExactly(1L << 20);
    assertThat(held("--from", last.from())).containsExactly(3L << 20, 1L << 20);
  }

  private static List<Long> held(String edge, String time) {
    List<Report.Memory> rows = Report.in(folder, Launch.TRACE, edge, time).memory();
    assertThat(rows).allMatch(Report.Memory::lowerBound);
    return rows.stream().map(Report.Memory::liveBytes).toList();
  }

  private static void report(Object... options) {
    Command.gpuagent(
            folder, Stream.concat(Stream.of("report", Launch.TRACE), Stream.of(options)).toArray())
        .run()
        .succeeded();
  }
}
