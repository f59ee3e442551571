package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.PartSink;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which findings the exit summary brings up. */
class SummaryTest {
  /** Each launch costs up to 5 us. */
  @ParameterizedTest
  @CsvSource({"990, 1, false", "1010, 1, true", "3000, 1400, true", "3000, 1600, false"})
  void aFindingMustBeWorthTheTime(int tinyLaunches, int otherWorkMs, boolean shown)
      throws IOException {
    Script script = tinyKernels(new Script(), 10, tinyLaunches).launch(11, "big", otherWorkMs * MS);

    assertThat(summary(script).contains("What to change")).isEqualTo(shown);
    assertThat(Printed.by(out -> TextReport.full(script.profile(), null, out)))
        .contains("1. tiny-kernels");
  }

  @Test
  void aLeakIsJudgedByItsSize() throws IOException {
    assertThat(summary(leak(new Script(), 1024))).doesNotContain("What to change");
    assertThat(summary(leak(new Script(), 1 << 20))).contains("1. leaked-memory");
  }

  @Test
  void aMinorFindingIsNoPartOfAProblem() throws IOException {
    Script script = new Script();
    tinyKernels(script, 10, 5000);
    tinyKernels(script, 11, 4000);
    tinyKernels(script, 12, 200);

    assertThat(summary(script))
        .containsSubsequence(
            "1. tiny-kernels, up to 45.0 ms", "25.0 ms  App.step10", "20.0 ms  App.step11")
        .doesNotContain("s  App.step12");
  }

  @Test
  void anIdleGapThatAnotherRuleExplainsIsNotRepeated() throws IOException {
    assertThat(summary(compileBetweenLaunches(1)))
        .contains("1. repeated-compile")
        .doesNotContain("idle-gap");
    assertThat(summary(compileBetweenLaunches(4))).contains("1. idle-gap");
  }

  @Test
  void detailThatWasFoldedIsNamed() throws IOException {
    Script script = new Script().repeat(5000, (s, i) -> s.inRange("step " + i).launch(1, "k", MS));
    Analysis analysis = new Analysis(1 << 20, 1 << 20);
    PartSink part = analysis.begin(script.process);
    script.events.forEach(part::accept);
    part.end(true);
    Profile profile = analysis.result();

    assertThat(Printed.by(out -> TextReport.summary(profile, out)))
        .containsPattern("Detail was folded .*names of ranges\\. A report may have more")
        .doesNotContain("not complete");
    assertThat(Printed.by(out -> TextReport.full(profile, null, out)))
        .contains("names of ranges.")
        .doesNotContain("may have more");
    assertThat(summary(script)).doesNotContain("folded");
  }

  private static Script compileBetweenLaunches(int sources) {
    return new Script()
        .repeat(
            4,
            (s, i) ->
                s.call(
                        20,
                        CallKind.COMPILE,
                        40 * MS,
                        Attribute.of(Attribute.SOURCE_HASH, 1 + i % sources))
                    .launch(10, "k", MS));
  }

  private static Script tinyKernels(Script script, int line, int count) {
    return script.repeat(
        count, (s, i) -> s.inMethod("App.step" + line).launch(line, "tiny", 2 * US));
  }

  private static Script leak(Script script, long bytes) {
    return script.repeat(
        10,
        (s, i) ->
            s.call(
                    20,
                    CallKind.ALLOCATE,
                    US,
                    Attribute.of(Attribute.ADDRESS, 1 + i),
                    Attribute.of(Attribute.BYTES, bytes))
                .launch(21, "use", MS));
  }

  private static String summary(Script script) throws IOException {
    return Printed.by(out -> TextReport.summary(script.profile(), out));
  }
}
