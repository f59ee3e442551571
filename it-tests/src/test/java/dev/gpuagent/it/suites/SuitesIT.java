package dev.gpuagent.it.suites;

import static dev.gpuagent.it.suites.Suites.counts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.ranges.StagesLibrary;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test of a real framework is a range, with no change to it. */
class SuitesIT {
  private static final String PLATFORM = "org.junit.platform:junit-platform-console-standalone:";
  static final String JUNIT_5 = PLATFORM + "1.14.5";
  private static final String CONSOLE = "org.junit.platform.console.ConsoleLauncher";
  private static final String HAMCREST = " org.hamcrest:hamcrest-core:1.3";
  private static final String FOR_TESTNG =
      " org.jcommander:jcommander:1.83 org.slf4j:slf4j-api:2.0.16";

  private static final String JUPITER =
      """
        3 acme.Jupiter
        1 acme.Jupiter/around all
      123 acme.Jupiter.plain
        2 acme.Jupiter.plain/inner
      124 acme.Jupiter.fails
       14 acme.Jupiter.fails/never closed
      125 acme.Jupiter.overloaded()
      126 acme.Jupiter.overloaded(TestInfo)
      127 acme.Jupiter.timed
        8 acme.Jupiter.each
      121 acme.Jupiter.each[1]
      121 acme.Jupiter.each[2]
      122 acme.Jupiter.again[1]
      122 acme.Jupiter.again[2]
      120 acme.Jupiter.made
        3 acme.Jupiter.made[1]
        4 acme.Jupiter.made[2][1]
      129 acme.Jupiter$Inner.plain
        5 acme.Initialised
        1 acme.Initialised.plain
      """;
  private static final String FOUR =
      """
       3 acme.Four$Plain
      21 acme.Four$Plain.fails
      22 acme.Four$Plain.timed
       7 acme.Four$Each
       4 acme.Four$Each.row[0]
       5 acme.Four$Each.row[1]
       6 acme.Four$Three.testOld
      """;
  private static final String NG =
      """
      113 acme.Ng
       21 acme.Ng.fails
       22 acme.Ng.timed
        8 acme.Ng.each
       23 acme.Ng.each[0]
       24 acme.Ng.each[1]
       25 acme.Ng.again[0]
       25 acme.Ng.again[1]
       26 acme.Ng.pooled[0]
       26 acme.Ng.pooled[1]
      """;
  private static final String NG_FACTORY =
      """
      1 acme.NgFactory
      2 acme.NgFactory$Made.plain[0]
      3 acme.NgFactory$Made.plain[1]
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1.3.2, '', V17", "1.14.5, execute, V17", "6.1.3, execute, V25"})
  void jupiter(String version, String command, Jdk jdk) {
    Result run =
        new Suites(folder, PLATFORM + version)
            .compile("acme.Jupiter", "acme.Initialised")
            .launch(words(CONSOLE + " " + command + " -n .* -c acme.Jupiter -c acme.Initialised"))
            .on(jdk)
            .agent()
            .run();

    assertThat(run.out()).contains(" 1 tests failed", " 12 tests successful");
    Report report = assertRanges(run, JUPITER);
    assertThat(report.at(Suites.line("acme.Jupiter", "plain")))
        .extracting(Report.Site::count)
        .containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource({
    "junit:junit:4.11" + HAMCREST + ", org.junit.runner.JUnitCore",
    "junit:junit:4.13.2" + HAMCREST + ", org.junit.runner.JUnitCore",
    JUNIT_5 + ", " + CONSOLE + " execute -c"
  })
  void junit4(String artifacts, String runner) {
    Result run =
        new Suites(folder, artifacts)
            .compile("acme.Four")
            .launch(words(runner + " acme.Four"))
            .agent()
            .run();

    assertThat(run.out()).containsAnyOf("Tests run: 5,  Failures: 1", " 4 tests successful");
    assertThat(assertRanges(run, FOUR).at(Suites.line("acme.Four", "fails"))).hasSize(1);
    assertThat(slices("acme.Four$Plain.fails")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"6.14.3", "7.5.1", "7.12.0"})
  void testNg(String version) {
    Result run =
        new Suites(folder, "org.testng:testng:" + version + FOR_TESTNG)
            .compile("acme.Ng", "acme.NgFactory")
            .launch("org.testng.TestNG", "-testclass", "acme.Ng,acme.NgFactory")
            .agent()
            .run();

    assertThat(run.out()).contains("Total tests run: 11,", "Failures: 1, Skips: 1");
    assertThat(assertRanges(run, NG + NG_FACTORY).at(Suites.line("acme.Ng", "fails"))).hasSize(1);
  }

  @Test
  void testNgOnTheJUnitPlatform() {
    String engine = "org.testng:testng:7.12.0 org.junit.support:testng-engine:1.1.0 ";
    Result run =
        new Suites(folder, engine + JUNIT_5 + FOR_TESTNG)
            .compile("acme.Ng")
            .launch(words(CONSOLE + " execute -c acme.Ng"))
            .agent()
            .run();

    // The engine finds the tests by a dry run, in which constructors and providers run too.
    assertRanges(run, NG.replace("113 ", "123 ").replace(" 8 ", "16 "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jocl", "jna"})
  void testsThatRunAtOnceWakeTheAgent(String binding) {
    String parallel = "-Djunit.jupiter.execution.parallel.";
    Result run =
        console("acme.Together")
            .flags("-Dbinding=" + binding, parallel + "enabled=true")
            .flags(parallel + "config.strategy=fixed", parallel + "config.fixed.parallelism=4")
            .agent()
            .run()
            .succeeded();

    assertRanges(
        run,
        """
         2 acme.Together.left[1]
         3 acme.Together.right[1]
        20 acme.Together.left[2]
        30 acme.Together.right[2]
        """);
    assertThat(slices("acme.Together.left[1]")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({"jcuda, ''", "library, 1 acme.Cuda.library/one"})
  void cudaIsFirstUsedInATest(String test, String fromNvtx) {
    Result run =
        new Suites(folder, JUNIT_5)
            .with(Project.TEST_CLASSES, Project.TARGET.resolve("classes"), Project.library("jcuda"))
            .compile("acme.Cuda")
            .addTo(StagesLibrary.launch(folder, CONSOLE, "execute", "-m", "acme.Cuda#" + test))
            .withTestClasses()
            .onStandIn()
            .agent()
            .run();

    assertThat(run.succeeded().messages()).isEmpty();
    assertThat(counts(byRange())).isEqualTo(counts("1 acme.Cuda." + test + "\n" + fromNvtx));
  }

  @Test
  void junitMayBeOnTheModulePath() {
    List<Path> modules = new ArrayList<>();
    Stream.of("jupiter-api", "jupiter-engine", "platform-commons", "platform-engine")
        .forEach(name -> modules.add(Project.library("junit-" + name)));
    modules.add(Project.library("opentest4j"));
    modules.add(Project.library("apiguardian-api"));
    modules.add(Project.artifact("org.junit.platform:junit-platform-launcher:1.14.5"));
    String path =
        modules.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));

    Result run =
        new Suites(folder, modules)
            .compile("acme.First", "acme.Launching")
            .launch("acme.Launching", "acme.First")
            .flags("-p", path, "--add-modules=ALL-MODULE-PATH")
            .agent()
            .run()
            .succeeded();

    assertRanges(run, "3 acme.First.loads");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranges=off", "ranges=nvtx+otel"})
  void theOptionTurnsThemOff(String option) {
    console("acme.First").agent(option).run().succeeded();

    Report report = byRange();
    assertThat(report.count("add")).isEqualTo(3);
    assertThat(counts(report).keySet()).noneMatch(name -> name.contains("acme"));
  }

  @Test
  void anAttachGivesRangesFromTheNextTestOn() {
    try (Running suite = console("acme.Stepping").flags("-XX:+StartAttachListener").start()) {
      suite.awaitOutput("in step 1");
      gpuagent("attach", suite.pid(), "-f", "first.pftrace");
      suite.send("").awaitOutput("in step 2").send("").awaitOutput("in step 3");
      gpuagent("stop", suite.pid());
      gpuagent("attach", suite.pid(), "-f", Launch.TRACE);
      suite.send("").send("");
      assertThat(suite.finish().succeeded().messages()).isEmpty();
    }

    Report first = Report.in(folder, "first.pftrace", "--by", "range");
    assertThat(first.count("add")).isEqualTo(1 + 2);
    assertThat(counts(first)).isEqualTo(counts("2 acme.Stepping.step[2]"));
    assertThat(byRange().count("add")).isEqualTo(3 + 4);
    assertThat(counts(byRange())).isEqualTo(counts("4 acme.Stepping.step[4]"));
  }

  @Test
  void thousandsOfTestsKeepTheirNames() {
    console("acme.Many").agent().run().succeeded();

    String name = "1 acme.Many.aTestWithANameOfTheLengthThatTestsOftenHave[%d]\n";
    assertThat(counts(byRange()))
        .isEqualTo(
            counts(
                IntStream.range(0, 500)
                    .mapToObj(i -> name.formatted(10 * i + 1))
                    .collect(Collectors.joining())));
  }

  @Test
  void anUnknownVersionCostsOnlyItsRanges() {
    String runner = "org.junit.runners.ParentRunner";
    Suites suites = new Suites(folder, List.of()).compile(runner);

    Result run = suites.launch(runner).agent().run().succeeded();

    assertThat(run.out()).isEqualTo("1.09951162778E12\nonetwo\n-9223372036854775808\n".repeat(2));
    assertThat(run.messages())
        .isNotEmpty()
        .allMatch(line -> line.contains("this version of their framework is not known"));
    assertThat(byRange().count("add")).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMethodTooLargeToRewriteIsNamedIfAGpuIsUsed(boolean usesGpu) {
    String source =
        """
        package junit.framework;
        public class TestResult {
          public static void main(String[] arguments) {
            System.out.println(run(0));
            if (%s) dev.gpuagent.it.suites.Device.launch(1);
          }
          static int run(int sum) { %s return sum; }
        }
        """
            .formatted(usesGpu, "sum++;".repeat(21_840));
    Suites suites =
        new Suites(folder, List.of())
            .compile(List.of(Project.write(folder.resolve("TestResult.java"), source)));

    Result run = suites.launch("junit.framework.TestResult").agent().run().succeeded();

    assertThat(run.out()).isEqualTo("21840\n");
    assertThat(run.messages())
        .hasSize(usesGpu ? 1 : 0)
        .allMatch(line -> line.matches(".*TestResult opens no ranges: .*Method too large.*"));
  }

  @Test
  void aSuiteWithoutAGpuSeesNoThreadPropertyFileOrOutput(@TempDir Path logs) {
    Suites suites = new Suites(folder, JUNIT_5).compile("acme.NoGpu", "acme.Launching");
    Path log = logs.resolve("classes.log");
    Result bare = suites.launch("acme.Launching", "acme.NoGpu").run().succeeded();

    Result run =
        suites
            .launch("acme.Launching", "acme.NoGpu")
            .flags("-Xlog:class+load:file=" + log + ":none")
            .agent()
            .run();

    assertThat(bare.out()).contains("acme.NoGpu.tellsWhatItFinds");
    assertThat(run).isEqualTo(bare);
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("classes", "device.jar");
    // The cost is bounded by what loads, which a busy machine does not change.
    assertThat(Project.read(log).lines().filter(line -> line.endsWith("gpuagent.jar")))
        .hasSizeBetween(40, 150)
        .noneMatch(line -> line.startsWith("com.sun.jna") || line.contains(".Recorder "));
  }

  private Launch console(String suite) {
    return new Suites(folder, JUNIT_5)
        .compile(suite)
        .launch(CONSOLE, "execute", "--details=summary", "-c", suite);
  }

  private static Object[] words(String command) {
    return command.split(" +");
  }

  private Report byRange() {
    return Report.in(folder, Launch.TRACE, "--by", "range").exact();
  }

  /** Asserts also that there is no other work, and that each call site is the suite's. */
  private Report assertRanges(Result run, String table) {
    assertThat(run.messages()).isEmpty();
    Report report = byRange();
    Map<String, Long> expected = counts(table);
    assertThat(counts(report)).isEqualTo(expected);
    expected.keySet().removeIf(path -> path.contains("/"));
    assertThat(report.count("add"))
        .isEqualTo(expected.values().stream().mapToLong(Long::longValue).sum());
    assertThat(report.sites()).allMatch(site -> site.site().startsWith("acme."));
    return report;
  }

  private List<String> slices(String name) {
    return Perfetto.rows(
        folder.resolve(Launch.TRACE), "select count(*) from slice where name = '" + name + "'");
  }

  private void gpuagent(Object... arguments) {
    Command.gpuagent(folder, arguments).run().succeeded();
  }
}
