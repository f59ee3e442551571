package dev.gpuagent.it.ranges;

import static dev.gpuagent.it.ranges.WaitingChecks.expect;
import static dev.gpuagent.it.ranges.WaitingProgram.ROUNDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.natives.Way;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The work of a framework's own thread, on the stand-in GPU. */
class WaitingIT {
  private static final String WORKER = "(thread stages worker \u00e9)";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"V17", "V21", "V25"})
  void goesToTheLineAndTheRangesOfTheOneThreadThatWaits(Jdk jdk) {
    Result run = launch("alternate").on(jdk).withFullJit().agent().run().succeeded();

    WaitingChecks.alternate(Report.in(folder));
    assertThat(run.err()).contains("nothing [inferred]", "[inferred]: a framework's own thread");
  }

  @Test
  void staysInferredWhenDetailIsFolded() {
    launch("alternate").agent("timeline=off", "memory=1m").run().succeeded();

    WaitingChecks.alternate(Report.in(folder));
  }

  @Test
  void findsAWaiterThatCameThroughJna() {
    launch("blocked", "jna").agent().run().succeeded();

    expect(Report.in(folder).whole(), "jna", 60, 60);
  }

  @Test
  void findsOneInADowncallAndGivesNoLineForAVirtualThread() {
    String program = "dev.gpuagent.it.ranges.WaitingWithFfm";
    Way.onJava25(StagesLibrary.launch(folder, program).withTestClasses())
        .onStandIn()
        .agent()
        .run()
        .succeeded();

    Report report = Report.in(folder).whole();
    assertThat(report.at(Marks.line(Way.SOURCES_25, program, "downcall")))
        .extracting(Report.Site::inferred)
        .containsExactly(60L);
    assertThat(report.at(WORKER)).extracting(Report.Site::count).containsExactly(7L);
    assertThat(report.idle().get(0).library()).isEqualTo("libstages.so");
  }

  @Test
  void aThreadInAnUpcallIsASecondOne() {
    Way.onJava25(
            StagesLibrary.launch(folder, "dev.gpuagent.it.ranges.WaitingInUpcall")
                .withTestClasses())
        .onStandIn()
        .agent()
        .run()
        .succeeded();

    Report report = Report.in(folder).whole();
    assertThat(report.at(WORKER)).extracting(Report.Site::count).containsExactly(7L);
    assertThat(report.sites()).extracting(Report.Site::inferred).containsExactly(0L, 4L);
  }

  @Test
  void whatIsLaunchedDuringTheExitIsLeftOut() {
    launch("exit").agent().run().succeeded();

    assertThat(Report.in(folder).sites())
        .allMatch(row -> row.site() != null && row.site().contains("WaitingProgram"))
        .hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"two", "two-jna", "two-opened", "two-callback"})
  void neverGuessesBetweenTwo(String step) {
    launch(step).agent().run().succeeded();

    Report report = Report.in(folder).whole();
    assertThat(report.at(WORKER)).extracting(Report.Site::count).containsExactly(7L);
    expect(report, "alone", 4, 4);
    assertThat(NvtxChecks.launchesByRange(report))
        .isEqualTo(Map.of("batch", 7L, "run", 4L, "run/batch", 4L));
  }

  @Test
  void theAgentsOwnThreadsAreNoWaiters() {
    launch("agents").agent().run().succeeded();

    expect(Report.in(folder).whole(), "undisturbed", 7, 7);
  }

  @Test
  void aThreadInOtherNativeCodeIsNoWaiter() {
    launch("none").agent().run().succeeded();

    assertThat(Report.in(folder).whole().sites())
        .extracting(row -> row.site() + " " + row.count() + " " + row.inferred())
        .containsExactly(WORKER + " 10 0");
  }

  @Test
  void whatAnEarlierCallLeftOnTheStackMakesNoWaiter() {
    launch("leftovers").agent().run().succeeded();

    assertThat(Report.in(folder).whole().sites())
        .extracting(row -> row.site() + " " + row.count())
        .containsExactly(WORKER + " 5");
  }

  @Test
  void aThreadOfOpenMpOrOfALibraryOfThreadsWorksForOneLibraryAfterAnother() {
    launch("pooled").agent().run().succeeded();

    Report report = Report.in(folder).whole();
    expect(report, "pooled-first", 10, 10);
    expect(report, "pooled-second", 20, 20);
    expect(report, "lent", 6, 6);
  }

  @Test
  void aLibraryOfNvidiasThatIsNoDriverIsAFramework() {
    StagesLibrary.launchWith("libnvjpeg.so", folder, WaitingProgram.class, "two")
        .onStandIn()
        .agent()
        .run()
        .succeeded();

    expect(Report.in(folder).whole(), "alone", 4, 4);
  }

  @Test
  void aStackThatDoesNotComeCostsOnlyTheLine() {
    launch("stalled").agent().run().succeeded();

    Report report = Report.in(folder).whole();
    assertThat(report.at(WORKER)).extracting(Report.Site::count).containsExactly(700L);
    expect(report, "resumed", 4, 4);
  }

  @Test
  void threadsThatComeAndGoDoNotDisturbIt() {
    launch("churn").agent().run().succeeded();

    expect(Report.in(folder).exact(), "churn", 10 * ROUNDS, 10 * ROUNDS);
  }

  @Test
  void worksAfterEachAttachAndLeavesNoThread() {
    try (Running program = launch("one", "alternate", "again", "alternate", "end").start()) {
      program.awaitOutput("one");
      for (String next : new String[] {"again", "end"}) {
        String trace = next + ".pftrace";
        Command.gpuagent(folder, "attach", program.pid(), "-f", trace).run().succeeded();
        program.send("").awaitOutput(next);
        assertThat(threadsOf(program)).contains("gpuagent-waiter");
        Command.gpuagent(folder, "stop", program.pid()).run().succeeded();
        WaitingChecks.alternate(Report.in(folder, trace));
        program.await("the thread's end", () -> !threadsOf(program).contains("gpuagent-waiter"));
      }
      program.finish().succeeded();
    }
  }

  private static String threadsOf(Running program) {
    return new Command(Project.ROOT, "ps", "-L", "-o", "comm=", "-p", program.pid()).run().out();
  }

  private Launch launch(String... steps) {
    return StagesLibrary.launch(
            folder, Stream.concat(Stream.of(WaitingProgram.class), Stream.of(steps)).toArray())
        .onStandIn();
  }
}
