package dev.gpuagent.it.company;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.ChangedJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A program ends as it does without the agent, whatever its driver and its company. */
class CompanyIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "POCL,     FLIGHT_RECORDER, ATTACHED_AFTER_JCMD",
    "POCL,     FORKING_LIBRARY, ATTACHED",
    "INTEL,    JEMALLOC,        ATTACHED_AFTER_JCMD",
    "INTEL,    DLSYM_WRAPPER,   ATTACHED",
    "RUSTICL,  ASYNC_PROFILER,  ATTACHED",
    "OCLGRIND, OPENTELEMETRY,   ATTACHED",
    "OCLGRIND, JACOCO,          ATTACHED_AFTER_JCMD"
  })
  void endsAsWithoutTheAgent(Driver driver, Company company, Arrival attach) throws IOException {
    Result bare = bare(driver, company);
    assertThat(bare.out()).isEqualTo(Arrival.output(company));

    for (Arrival arrival : List.of(Arrival.AT_START, attach)) {
      Path own = Files.createDirectory(folder.resolve(arrival.name()));
      Result run = arrival.run(own, Project.JAR, driver, company);

      assertThat(run.out()).as("%s: %s", arrival, run.err()).isEqualTo(bare.out());
      assertThat(run.status()).isEqualTo(bare.status()).isEqualTo(3);
      Report report = Report.in(own);
      assertThat(report.sites().stream().mapToLong(Report.Site::count).sum() + report.untimed())
          .as("launches and reads")
          .isEqualTo(2 * Builds.BUILDS);
    }
  }

  @ParameterizedTest
  @CsvSource({"POCL, FLIGHT_RECORDER", "INTEL, NOBODY"})
  void alsoWithoutTheCLibrary(Driver driver, Company company) throws IOException {
    Path jar = ChangedJar.withoutLibrary(ChangedJar.copy(folder));
    Result run = Arrival.AT_START.run(folder, jar, driver, company);

    assertThat(run.out()).as(run.err()).isEqualTo(Arrival.output(company));
    assertThat(Report.in(folder).count("add")).isEqualTo(Builds.BUILDS);
  }

  /** Flight Recorder's own threads spoil a build now and then. */
  private Result bare(Driver driver, Company company) {
    Result run = Arrival.NEVER.run(folder, Project.JAR, driver, company);
    for (int i = 0; i < 5 && run.status() != 3 && company == Company.FLIGHT_RECORDER; i++) {
      run = Arrival.NEVER.run(folder, Project.JAR, driver, company);
    }
    return run;
  }
}
