package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static dev.gpuagent.analysis.Script.cuda;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gpuagent.analysis.Bound;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Geometry;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code report} opens with. */
class FirstScreenTest {
  private static final Geometry GOOD = cuda(10_000, 256, 32, 0);

  @Test
  void aKernelThatNoRuleFaultsIsHandedToNsightCompute() throws IOException {
    Script script =
        onHopper()
            .launch(10, "void solve<3>(float*)", 900 * MS, GOOD)
            .launch(11, "tidy", 100 * MS, GOOD);
    String command = "\n  ncu --set full --launch-count 1 --kernel-name solve java ARGUMENTS\n";

    assertThat(brief(script))
        .startsWith(
            "The run is bound by the kernel solve, which takes 90.0% of the time. No rule applies.")
        .contains(command);
    assertThat(Printed.by(out -> TextReport.summary(script.profile(), out))).endsWith(command);
    assertThat(Printed.by(out -> JsonReport.write(script.profile(), out)))
        .contains("\"by\": \"kernel\"", "\"command\": \"" + command.strip());
  }

  @Test
  void whereARuleFiresItsAdviceComesFirst() throws IOException {
    assertThat(brief(onHopper().launch(10, "solve", 900 * MS, cuda(100_000, 1, 32, 0))))
        .startsWith("The run is bound by the kernel solve, which takes 100.0% of the time.\n")
        .contains("1. small-groups, up to 899 ms, at " + Script.site(10))
        .doesNotContain("ncu");
  }

  @Test
  void nsightComputeIsNotOfferedForOpenClOrAWholeGraph() throws IOException {
    assertThat(brief(new Script().launch(10, "solve", 900 * MS)))
        .contains("vendor's kernel profiler")
        .doesNotContain("ncu");
    assertThat(brief(onHopper().launch(10, "graph", 900 * MS)))
        .startsWith("The run is bound by the device")
        .doesNotContain("ncu");
  }

  @Test
  void whatElseCanBoundARun() throws IOException {
    assertThat(brief(new Script().repeat(3, (s, i) -> s.launch(10, "k" + i, 100 * MS))))
        .startsWith(
            "The run is bound by the device, which is busy for 100.0% of the time, most of it with kernels.");
    assertThat(
            brief(new Script().copy(10, 1 << 30, 70 * MS, "pinned", false).launch(11, "k", 30 * MS))
                .replaceAll("\\s+", " "))
        .startsWith(
            "The run is bound by the device, which is busy for 100.0% of the time, most of it with copies");
    assertThat(
            brief(
                new Script()
                    .launch(10, "k", 10 * MS)
                    .sync(11)
                    .javaCode(80 * MS)
                    .launch(10, "k", 10 * MS)))
        .startsWith(
            "The run is bound by the host: the device is idle for 80.0% of the time (100.0% Java code,");
    assertThat(
            brief(
                    new Script()
                        .launch(10, "k", 10 * MS)
                        .sync(11)
                        .sleep(80 * MS)
                        .launch(10, "k", 10 * MS))
                .replaceAll("\\s+", " "))
        .startsWith(
            "The run is not bound by the device, which is idle for 80.0% of the time (100.0% waiting for work,");
    assertThat(brief(new Script())).startsWith("No GPU work was timed.");
  }

  @Test
  void processesThatTakeTurnsKeepADeviceBusy() {
    Script[] processes =
        IntStream.range(0, 4)
            .mapToObj(
                turn ->
                    new Script(Script.process("alpha", 1 + turn), Script.GPU)
                        .javaCode(turn * 10 * MS)
                        .repeat(20, (s, i) -> s.launch(10, "k", 9 * MS).sync(11).javaCode(31 * MS)))
            .toArray(Script[]::new);
    Bound bound = Bound.of(Script.profileOf(processes));

    assertThat(bound.kind()).isEqualTo(Bound.Kind.KERNEL);
    assertThat(bound.share()).isCloseTo(0.9, within(0.01));
  }

  @Test
  void thirteenLikeFindingsAreOneAndAllFitsOnAScreen() throws IOException {
    Script script =
        new Script()
            .repeat(
                13,
                (s, method) ->
                    s.inMethod("App.step" + method)
                        .repeat(3000 + method, (same, i) -> same.launch(10, "tiny", 2 * US)));

    String text = brief(script);

    assertThat(text.lines())
        .hasSizeLessThan(24)
        .filteredOn(line -> line.matches("\\d+\\. .*"))
        .containsExactly("1. tiny-kernels, up to 195 ms, at App.step12(App.java:10)");
    assertThat(text.replaceAll("\\s+", " "))
        .contains("the like in 12 more places", "... and 8 more rows");
    assertThat(Printed.by(out -> TextReport.full(script.profile(), null, out)))
        .contains("13. tiny-kernels");
    assertThat(script.profile().findings()).hasSize(13);
  }

  @Test
  void itStopsAtFiveProblems() throws IOException {
    Script script =
        onHopper()
            .repeat(
                4,
                (s, i) ->
                    s.call(9, CallKind.COMPILE, 40 * MS, Attribute.of(Attribute.SOURCE_HASH, 1)))
            .launch(10, "a", 200 * MS, cuda(1, 1, 32, 0))
            .launch(11, "b", 200 * MS, cuda(100_000, 1, 32, 0))
            .launch(12, "c", 200 * MS, cuda(100_000, 256, 200, 0))
            .copy(13, 1 << 30, 100 * MS, "pageable", true)
            .javaCode(300 * MS)
            .launch(14, "d", MS, GOOD);

    assertThat(brief(script))
        .contains("What to change (5 of 6 findings):", "\n5. ")
        .doesNotContain("\n6. ");
    assertThat(brief(script).lines()).hasSizeLessThan(45);
  }

  @Test
  void aGroupingThatWasAskedForNeedsNoAll() throws IOException {
    Script script = new Script().repeat(7, (s, i) -> s.inRange("step " + i).launch(10, "k", MS));

    assertThat(Printed.by(out -> TextReport.brief(script.profile(), Grouping.RANGE, out)))
        .contains("step 0:", "step 6:");
    assertThat(brief(script)).doesNotContain("step 0");
  }

  private static Script onHopper() {
    return new Script(Script.process("alpha", 1), Script.HOPPER);
  }

  private static String brief(Script script) throws IOException {
    return Printed.by(out -> TextReport.brief(script.profile(), null, out));
  }
}
