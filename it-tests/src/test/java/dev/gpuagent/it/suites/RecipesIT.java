package dev.gpuagent.it.suites;

import static dev.gpuagent.it.suites.Suites.counts;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the page "In CI" with the real tools, in a project whose path has a space. */
class RecipesIT {
  private static final String JACOCO = "0.8.16";
  private static final String QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>acme</groupId><artifactId>mine</artifactId><version>1</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
          <gpuagent.version>1</gpuagent.version>
        </properties>
        <dependencies>
          <dependency><groupId>org.jocl</groupId><artifactId>jocl</artifactId><version>2.0.6</version></dependency>
          <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.5</version></dependency>
          <dependency><groupId>acme</groupId><artifactId>device</artifactId><version>1</version><scope>system</scope><systemPath>${basedir}/device.jar</systemPath></dependency>
        </dependencies>
        <build><plugins>
          <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
          <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
          %s
        </plugins></build>
        <profiles>%s</profiles>
      </project>
      """;
  private static final String JACOCO_PLUGIN =
      """
      <plugin>
        <groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>%s</version>
        <executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions>
      </plugin>
      """
          .formatted(JACOCO);
  private static final String BUILD =
      """
      apply plugin: 'java'
      dependencies { implementation files('device.jar', %s) }
      test { useJUnitPlatform() }
      """;
  private static final String JACOCO_FOR_GRADLE =
      """
      apply plugin: 'jacoco'
      jacoco { toolVersion = '%s' }
      repositories { flatDir { dirs '%s' } }
      """;

  @TempDir Path folder;
  private Path project;

  @BeforeEach
  void writeProject() {
    project = folder.resolve("my project");
    Project.write(
        project.resolve("src/main/java/Blur.java"),
        """
        class Blur {
          static void used() {
            dev.gpuagent.it.suites.Device.launch(3);
          }

          static void unused() {
            used();
          }
        }
        """);
    Project.write(
        project.resolve("src/test/java/BlurTest.java"),
        """
        class BlurTest {
          static final Runnable BLUR = Blur::used;

          @org.junit.jupiter.api.Test
          void edges() {
            BLUR.run();
          }
        }
        """);
    Suites.deviceJar(project);
  }

  @Test
  void maven() throws IOException {
    // What it fetches goes into a repository of its own, and the usual one is only read.
    Path repository = folder.resolve("repository");
    Path release = repository.resolve("dev/gpuagent/gpuagent/1");
    Project.write(
        release.resolve("gpuagent-1.pom"),
        "<project><modelVersion>4.0.0</modelVersion><groupId>dev.gpuagent</groupId>"
            + "<artifactId>gpuagent</artifactId><version>1</version></project>");
    Files.copy(Project.JAR, release.resolve("gpuagent-1.jar"));
    String mvn =
        "mvn() { '%s' -B '-Dmaven.repo.local=%s' '-Dmaven.repo.local.tail=%s' \"$@\"; }\n"
            .formatted(
                Project.script("../mvnw"), repository, System.getProperty("maven.repository"));

    for (String jacoco : List.of("", JACOCO_PLUGIN)) {
      Project.write(project.resolve("pom.xml"), POM.formatted(jacoco, block("Maven", "xml")));
      assertOneRun(shell(mvn + block("Maven", "sh")), "target/gpuagent");
    }
    Files.delete(project.resolve("target/jacoco.exec"));
    assertOneRun(shell(mvn + block("Maven", "sh")), "target/gpuagent");
    assertCoverage("target/jacoco.exec", "target/classes");
  }

  @Test
  void gradle() throws IOException {
    // With a home of its own, it has a daemon of its own.
    String gradle =
        "gradle() { '%s' --offline -g '%s' --build-cache --configuration-cache \"$@\"; }\n"
            .formatted(Tools.fromConda("gradle").resolve("bin/gradle"), folder.resolve("home"));
    try {
      runGradleThrice(gradle + block("Gradle", "sh"));
    } finally {
      shell(gradle + "gradle --stop");
    }
    assertCoverage("build/jacoco/test.exec", "build/classes/java/main");
  }

  private void runGradleThrice(String script) throws IOException {
    Files.copy(Project.JAR, project.resolve("gpuagent.jar"));
    Project.write(project.resolve("settings.gradle"), "");
    Project.write(project.resolve("gradle.properties"), "org.gradle.jvmargs=" + QUICK);
    Stream<Path> libraries = Stream.of(Project.library("jocl"), Project.artifact(SuitesIT.JUNIT_5));
    String build = BUILD.formatted(libraries.map(jar -> "'" + jar + "'").collect(joining(", ")));
    Path agent = Project.artifact("org.jacoco:org.jacoco.agent:" + JACOCO);

    for (String jacoco : List.of("", JACOCO_FOR_GRADLE.formatted(JACOCO, agent.getParent()))) {
      Project.write(project.resolve("build.gradle"), build + jacoco + block("Gradle", "groovy"));
      assertOneRun(shell(script), "build/gpuagent/test");
    }
    List<Path> earlier = Project.traces(project);
    assertOneRun(shell(script), "build/gpuagent/test");
    assertThat(Project.traces(project)).doesNotContainAnyElementsOf(earlier);
  }

  @Test
  void jmh() throws IOException {
    Files.copy(Project.JAR, project.resolve("gpuagent.jar"));
    new Suites(project, BenchmarkRangesIT.JMH)
        .compile("acme.Bench")
        .pack(project.resolve("benchmarks.jar"), "org.openjdk.jmh.Main");
    String java = "java() { command java -Djmh.ignoreLock=true \"$@\" shot -f 1 -p size=2; }\n";

    shell(java + block("JMH", "sh"));
    shell(java + block("JMH", "sh"));

    assertThat(counts(Report.in(project, "traces", "--by", "range").exact()))
        .containsEntry("acme.Bench.shot(path=a/b, size=2)", 6L)
        .hasSize(2);
  }

  @Test
  void gitHubActions() {
    Path actionlint = Tools.fromConda("actionlint").resolve("bin/actionlint");
    Path workflow = Project.write(folder.resolve("gpu.yml"), block("GitHub Actions", "yaml"));

    assertThat(new Command(folder, actionlint, workflow).run()).isEqualTo(new Result(0, "", ""));
  }

  private static String block(String heading, String language) {
    String page = Project.read(Project.ROOT.resolve("docs/ci.md"));
    return page.split("\n## " + heading + "\n")[1]
        .split("```" + language + "\n")[1]
        .split("```")[0];
  }

  private Result shell(String script) {
    Path tools = Jdk.V17.tool("java").getParent();
    return new Command(project, "bash", "-e", "-c", script)
        .environment(
            Map.of(
                "JAVA_HOME",
                tools.getParent().toString(),
                "PATH",
                tools + ":" + System.getenv("PATH"),
                "MAVEN_OPTS",
                QUICK))
        .run()
        .succeeded();
  }

  private void assertOneRun(Result run, String traces) {
    assertThat(run.out()).contains("BlurTest.edges");
    assertThat(Project.traces(project)).hasSize(1);
    Report report = Report.in(project, traces, "--by", "range");
    assertThat(counts(report)).isEqualTo(Map.of("BlurTest.edges", 3L));
    assertThat(report.sites()).map(Report.Site::site).containsOnly("Blur.used(Blur.java:3)");
  }

  /** By JaCoCo's own report: the two lines of one method, and not the other three. */
  private void assertCoverage(String data, String classes) {
    Path jacoco = Project.artifact("org.jacoco:org.jacoco.cli:" + JACOCO + ":nodeps");
    shell(
        "java -jar '%s' report %s --classfiles %s --csv lines.csv"
            .formatted(jacoco, data, classes));
    List<String[]> rows =
        Project.read(project.resolve("lines.csv")).lines().map(row -> row.split(",")).toList();
    assertThat(rows)
        .map(row -> row[2] + " " + row[7] + " " + row[8])
        .containsExactly("CLASS LINE_MISSED LINE_COVERED", "Blur 3 2");
  }
}
