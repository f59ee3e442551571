package dev.gpuagent.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release, as a Maven project outside the checkout uses it by the manual's recipe. */
class ReleaseIT {
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>com.acme</groupId>
        <artifactId>mine</artifactId>
        <version>1</version>
        <properties>
          <maven.compiler.source>17</maven.compiler.source>
          <maven.compiler.target>17</maven.compiler.target>
          <gpuagent.version>%s</gpuagent.version>
        </properties>
        <repositories>
          <repository><id>gpuagent</id><url>%s</url><releases><checksumPolicy>fail</checksumPolicy></releases></repository>
        </repositories>
        <dependencies>
          <dependency><groupId>dev.gpuagent</groupId><artifactId>gpuagent-api</artifactId><version>${gpuagent.version}</version></dependency>
          <dependency><groupId>org.jocl</groupId><artifactId>jocl</artifactId><version>2.0.6</version></dependency>
          <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.5</version></dependency>
          <dependency><groupId>library</groupId><artifactId>library</artifactId><version>1</version><scope>system</scope><systemPath>%s</systemPath></dependency>
        </dependencies>
        <profiles>%s</profiles>
      </project>
      """;
  private static final String TEST =
      """
      class StarsTest {
        @org.junit.jupiter.api.Test
        void move() {
          try (var range = dev.gpuagent.api.GpuRange.open("stars")) {
            dev.gpuagent.examples.NBody.main(new String[] {"3"});
          }
        }
      }
      """;

  @TempDir static Path release;
  private static String version;

  @TempDir Path folder;

  @BeforeAll
  static void build() {
    version =
        new Command(Project.ROOT, Project.script("release"), release)
            .run()
            .succeeded()
            .out()
            .split(" ")[1];
  }

  @Test
  void hasItsFilesAndTheirChecksums() throws IOException {
    assertThat(
            new Command(release, "sha256sum", "-c", "SHA256SUMS")
                .run()
                .succeeded()
                .out()
                .replace(version, "V")
                .lines())
        .containsExactlyInAnyOrder(
            "gpuagent-V.jar: OK",
            "gpuagent-api-V.jar: OK",
            "gpuagent-api-V-sources.jar: OK",
            "gpuagent-api-V-javadoc.jar: OK");
    assertThat(entries("gpuagent-api-V-sources.jar")).contains("dev/gpuagent/api/GpuRange.java");
    assertThat(entries("gpuagent-api-V-javadoc.jar")).contains("dev/gpuagent/api/GpuRange.html");
    assertThat(entries("gpuagent-V.jar"))
        .contains(
            "gpuagent-payload/win32-x86-64/gpuagent.dll",
            "gpuagent-payload/linux-aarch64/libgpuagent.so");
    assertThat(new Command(folder, Project.script("release"), release).run())
        .isEqualTo(new Result(1, "", "release: " + release + " is not empty\n"));
  }

  @Test
  void theVersionComesFromGit() {
    Result described =
        new Command(
                folder,
                "git",
                "--git-dir=" + Project.ROOT.resolve(".git"),
                "describe",
                "--tags",
                "--match",
                "v[0-9]*",
                "--always",
                "--abbrev=10")
            .run();
    assertThat(version)
        .contains(
            described.status() == 0 ? described.out().strip().replaceFirst("^v", "") : "-unknown")
        .matches("\\d+\\.\\d+\\.\\d+.*");
  }

  @Test
  void aFreshProjectGetsTheAgentOnSurefire() {
    Path project = folder.resolve("my project");
    Project.write(project.resolve("src/test/java/StarsTest.java"), TEST);
    String manual = Project.read(Project.ROOT.resolve("docs/ci.md"));
    String profile = manual.substring(manual.indexOf("<profile>")).split("```", 2)[0];
    Project.write(
        project.resolve("pom.xml"),
        POM.formatted(version, release.resolve("maven").toUri(), Project.EXAMPLES, profile));

    // What it fetches goes into a repository of its own, and the usual one is only read.
    Result run =
        new Command(
                project,
                Project.script("../mvnw"),
                "-B",
                "-Dmaven.repo.local=" + folder.resolve("repository"),
                "-Dmaven.repo.local.tail=" + System.getProperty("maven.repository"),
                "test",
                "-Pgpuagent")
            .run()
            .succeeded();

    assertThat(run.out() + run.err())
        .contains("Tests run: 1, Failures: 0", "StarsTest.move(StarsTest.java:5)", "Trace: ")
        .doesNotContain("Corrupted", "gpuagent: the");
    Report report = Report.in(project, "target/gpuagent", "--by", "range").whole();
    assertThat(report.count("accelerate")).isEqualTo(3);
    assertThat(report.sites())
        .map(Report.Site::site)
        .containsOnly("StarsTest.move(StarsTest.java:5)");
    assertThat(report.groups().get("range"))
        .extracting(Report.Group::name)
        .containsExactlyInAnyOrder("StarsTest.move", "StarsTest.move/stars");
    assertThat(
            Perfetto.rows(
                Project.traces(project).get(0),
                "select distinct string_value from args where key = 'debug.gpuagent_version'"))
        .containsExactly(version);
  }

  private static List<String> entries(String jar) throws IOException {
    try (ZipFile zip = new ZipFile(release.resolve(jar.replace("V", version)).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}
