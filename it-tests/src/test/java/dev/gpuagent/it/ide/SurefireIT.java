package dev.gpuagent.it.ide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's recipe, on a Maven project whose path has a space. */
class SurefireIT {
  /** The parent only supplies JUnit and the plugins' versions. */
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <parent>
          <groupId>dev.gpuagent</groupId>
          <artifactId>gpuagent-parent</artifactId>
          <version>%s</version>
          <relativePath>%s</relativePath>
        </parent>
        <artifactId>mine</artifactId>
        <dependencies>
          <dependency>
            <groupId>org.jocl</groupId>
            <artifactId>jocl</artifactId>
            <version>${jocl.version}</version>
          </dependency>
          <dependency>
            <groupId>library</groupId>
            <artifactId>library</artifactId>
            <version>1</version>
            <scope>system</scope>
            <systemPath>%s</systemPath>
          </dependency>
        </dependencies>
        <profiles>%s</profiles>
      </project>
      """;

  private static final String TEST =
      """
      class StarsTest {
        @org.junit.jupiter.api.Test
        void move() {
          dev.gpuagent.examples.NBody.main(new String[] {"3"});
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void theTestsOwnLineIsTheCallSite() throws IOException {
    Path project = folder.resolve("my project");
    Project.write(project.resolve("src/test/java/StarsTest.java"), TEST);
    Files.copy(Project.JAR, project.resolve("gpuagent.jar"));
    String manual = Project.read(Project.ROOT.resolve("docs/ide.md"));
    String profile = manual.substring(manual.indexOf("<profile>")).split("```", 2)[0];
    String version = Command.gpuagent(folder, "--version").run().out().strip().split(" ")[1];
    Project.write(
        project.resolve("pom.xml"),
        POM.formatted(version, project.relativize(Project.ROOT), Project.EXAMPLES, profile));
    Result run =
        new Command(
                project,
                Project.script("../mvnw"),
                "-B",
                "-Dmaven.repo.local=" + System.getProperty("maven.repository"),
                "test",
                "-Pgpuagent")
            .run()
            .succeeded();
    assertThat(run.out() + run.err())
        .contains("Tests run: 1, Failures: 0", "StarsTest.move(StarsTest.java:4)", "Trace: ")
        .doesNotContain("Corrupted", "gpuagent: ");
    Report report = Report.in(project, "target").whole();
    assertThat(report.count("accelerate")).isEqualTo(3);
    assertThat(report.sites())
        .map(Report.Site::site)
        .containsOnly("StarsTest.move(StarsTest.java:4)");
  }
}
