package dev.gpuagent.it.company;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.natives.Attached;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The JVM's signals reach the JVM, and a driver's reach the driver. */
class SignalsIT {
  private static final String EXCEPTIONS = "NullPointerException ArithmeticException";
  private static final int TERMINATED = 128 + 15;

  @TempDir Path folder;

  @Test
  void withoutTheAgentTheTestsDriverEndsTheProcess() {
    try (Running program = neighbour().start().awaitOutput("ready")) {
      assertThat(program.ask("linked")).isEqualTo("11");
      assertThat(program.send("faults").finish().status()).isEqualTo(99);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "linked,      V17, NOBODY",
    "opened,      V21, FLIGHT_RECORDER",
    "constructor, V25, FLIGHT_RECORDER",
    "opened,      V17, ASYNC_PROFILER"
  })
  void eachGetsItsOwn(String compiler, Jdk jdk, Company company) {
    try (Running program = company.join(neighbour()).on(jdk).agent().start().awaitOutput("ready")) {
      assertThat(program.ask(compiler)).isEqualTo("11");
      assertThat(program.ask("faults")).isEqualTo(EXCEPTIONS);
      assertThat(program.ask(compiler)).isEqualTo("22");
      assertThat(program.ask("hang up")).as("the program's own handler").isEqualTo("1");
      assertThat(program.signal("TERM").awaitEnd().status()).isEqualTo(TERMINATED);
    }
  }

  @Test
  void aLibraryOfTheProgramsKeepsTheSignalsThatItTakes() {
    try (Running program = neighbour().agent().start().awaitOutput("ready")) {
      assertThat(program.ask("shim")).isEqualTo("11");
      assertThat(program.signal("TERM").awaitEnd().status()).isEqualTo(99 + 15);
    }
  }

  @Test
  void aFaultThatEveryHandlerPassesOnEndsWithTheJvm() {
    Launch launch = neighbour().flags("-XX:-CreateCoredumpOnCrash").agent();
    try (Running program = launch.start().awaitOutput("ready")) {
      for (String step : List.of("linked", "chain", "constructor")) {
        program.ask(step);
      }
      assertThat(program.send("crash").awaitEnd().out())
          .contains("A fatal error", "Neighbour_crash");
    }
  }

  @Test
  void theJdksOwnChainingIsLeftToWork() {
    Launch launch =
        neighbour().preload(Jdk.V17.tool("java").resolve("../../lib/libjsig.so").normalize());
    try (Running program = launch.agent().start().awaitOutput("ready")) {
      assertThat(program.ask("linked")).isEqualTo("11");
      assertThat(program.ask("faults")).isEqualTo(EXCEPTIONS);
      assertThat(program.ask("linked")).isEqualTo("22");
    }
  }

  @Test
  void anAttachTakesTheJvmsFaultsBackForGood() {
    try (Running program =
        neighbour().flags("-XX:+StartAttachListener").start().awaitOutput("ready")) {
      assertThat(program.ask("linked")).isEqualTo("11");
      Attached.load(program, Project.JAR, "quiet");
      assertThat(program.ask("faults")).isEqualTo(EXCEPTIONS);
      assertThat(program.ask("linked")).isEqualTo("22");
      Attached.load(program, Project.JAR, "stop");
      assertThat(program.ask("faults")).isEqualTo(EXCEPTIONS);
      assertThat(program.ask("linked")).isEqualTo("33");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AT_START", "ATTACHED_AFTER_JCMD"})
  void poclsKernelsAndJavaMayBothDivideByZero(Arrival arrival) {
    Result run = arrival.run(folder, Project.JAR, Driver.POCL, Company.NOBODY, "divide");

    assertThat(run.out()).endsWith("sum 6\n/ by zero\n");
    assertThat(run.status()).isEqualTo(3);
  }

  @Test
  void aRealCrashIsStillReportedByTheJvm() {
    try (Running program =
        new Launch(folder, Stepwise.class)
            .flags("-XX:-CreateCoredumpOnCrash")
            .agent()
            .start()
            .awaitOutput("ready")) {
      program.ask("1");
      assertThat(program.send("crash").awaitEnd().out()).contains("A fatal error", "SIGSEGV");
    }
  }

  private Launch neighbour() {
    return Libraries.withNeighbour(new Launch(folder, Neighbour.class));
  }
}
