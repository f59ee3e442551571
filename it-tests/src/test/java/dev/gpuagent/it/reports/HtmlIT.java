package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HtmlIT {
  @TempDir Path folder;

  @Test
  void theTableSortsSearchesAndOpens() {
    List<String> said =
        browse(
            Fixtures.CUDA,
            """
            const kernels = () => texts("tr.site td:nth-child(2)");
            say(texts("tr.site:first-child td"));
            one("#sites th button", "Kernel").click();
            say(kernels());
            seek("CULAUNCHKERNEL");
            say(kernels());
            one("tr.site", "move").click();
            say(texts(".stacks p"));
            say(all(".histogram rect title").reduce((sum, bar) => sum + parseInt(bar.textContent), 0));
            one("tr.site", "move").click();
            say(all(".details").length);
            """);

    assertThat(said.get(0)).contains("(CudaNBody.java:57)|accelerate|600 ms|85.7%|200|3.00 ms");
    assertThat(said.get(1)).isEqualTo("accelerate|device to host|host to device|memset|move");
    assertThat(said.get(2)).isEqualTo("accelerate|move");
    assertThat(said.get(3)).containsSubsequence("cuLaunchKernel(", "java:58)", ".main(");
    assertThat(said.subList(4, 6)).containsExactly("200", "0");
  }

  @Test
  void theFlameGraphZoomsAndChangesWeight() {
    List<String> said =
        browse(
            Fixtures.CUDA,
            """
            const frame = (text) => one("#frames button", text);
            const share = (text) => Math.round(100 * frame(text).offsetWidth / one("#frames").offsetWidth);
            say(share("move"));
            frame("simulate:58").click();
            say(share("move"));
            frame("all").click();
            say(share("accelerate"));
            one("#weights button", "Bytes").click();
            say(share("memset"));
            one("#weights button", "Energy").click();
            say(frame("all").textContent);
            """);

    assertThat(said.subList(0, 4)).containsExactly("14", "100", "86", "33");
    assertThat(said.get(4)).matches("all: 2\\d\\d J ±\\d+%");
  }

  @Test
  void itDrawsChartsFindingsAndTotalsInBothThemes() {
    List<String> said =
        browse(
            Fixtures.OPENCL,
            """
            say(all("path.busy, path.power").map((path) => path.getBBox().width > 100));
            say(texts("#findings .rule"));
            say(texts("#totals td"));
            say(one("#weights button", "Energy").disabled);
            say(getComputedStyle(document.body).backgroundColor);
            one("#theme").click();
            say(getComputedStyle(document.body).backgroundColor);
            """);

    assertThat(said.get(0)).as("busy share, and no power").isEqualTo("true");
    assertThat(said.get(1)).contains("tiny-kernels");
    assertThat(said.get(2)).contains("Java line|245|", "Not measured|0|");
    assertThat(said.get(3)).isEqualTo("true");
    assertThat(said.get(4)).isNotEqualTo(said.get(5));
    assertThat(browse(Fixtures.CUDA, "say(one('path.power').getBBox().height > 20)"))
        .containsExactly("true");
  }

  @Test
  void aSteadyKernelsBarsAreThoseOfItsDurationsInPerfetto() {
    Path trace = Project.TEST_CLASSES.resolve("dev/gpuagent/it/hardware/h200-mix.pftrace");
    List<String> said =
        browse(
            trace,
            """
            one("tr.site", "compute_bound").click();
            const row = data.sites.find((site) => site.name === "compute_bound");
            say(row.site);
            all(".histogram rect title").forEach((bar) => say(bar.textContent.split(" ")[0].replace(",", "")));
            """);
    String durations =
        "(select op.dur from gpu_slice op join flow on slice_in = op.id join slice call on call.id = slice_out where op.name = 'compute_bound' and extract_arg(call.arg_set_id, 'debug.call_site') = '"
            + said.get(0)
            + "')";
    long[] times =
        Perfetto.rows(trace, "select dur from " + durations + " order by dur").stream()
            .mapToLong(Long::parseLong)
            .toArray();

    long[] bars = new long[said.size() - 1];
    double range = Math.log(Math.max(1.05, (double) times[times.length - 1] / times[0]));
    Arrays.stream(times)
        .forEach(
            time ->
                bars[
                    Math.min(
                        bars.length - 1,
                        (int) (bars.length * Math.log((double) time / times[0]) / range))]++);
    assertThat(Arrays.stream(bars).filter(count -> count > 0)).hasSizeGreaterThan(3);
    assertThat(said.stream().skip(1).mapToLong(Long::parseLong).toArray()).containsExactly(bars);
  }

  @Test
  void markupInNamesStaysText() {
    String name = "</script><img src=x onerror=console.log(1)><!--";
    Launch launch = new Launch(folder, NamedKernel.class, name);
    launch.onStandIn().agent().run().succeeded();

    List<String> said =
        browse(
            folder.resolve(Launch.TRACE),
            """
            one("tr.site").click();
            say(texts("tr.site td:nth-child(2), .whole-name, .histogram h3, #frames .kernel"));
            say(all("img").length);
            """);

    String shown = "</script><img src=x onerror=console.l...";
    assertThat(said).containsExactly(shown + "|" + name + "|kernel: " + shown + "|" + shown, "0");
  }

  @Test
  void aKernelsWholeNameIsAClickAway() {
    String name = "void lib::gemm<" + "lib::tuple, ".repeat(500) + "%s>(float*)";
    new Launch(folder, NamedKernel.class, name.formatted("float"), name.formatted("double"))
        .onStandIn()
        .agent()
        .run()
        .succeeded();

    List<String> said =
        browse(
            folder.resolve(Launch.TRACE),
            """
            say(all("tr.site td:nth-child(2)").map((each) => each.textContent).sort().join("|"));
            say(all("#frames .kernel").map((each) => each.textContent).sort().join("|"));
            one("tr.site", "double").click();
            say(texts(".whole-name"));
            """);

    assertThat(said)
        .containsExactly(
            "gemm<double>|gemm<float>", "gemm<double>|gemm<float>", name.formatted("double"));
  }

  @Test
  void aTraceWithoutWorkMakesAPage() {
    new Launch(folder, NamedKernel.class).onStandIn().agent().run().succeeded();

    assertThat(browse(folder.resolve(Launch.TRACE), "say(texts('#empty'))"))
        .containsExactly("No GPU work was timed.");
  }

  private List<String> browse(Path trace, String script) {
    Command.gpuagent(folder, "report", trace, "-o", "report.html").run().succeeded();
    return Browser.run(folder.resolve("report.html"), script);
  }
}
