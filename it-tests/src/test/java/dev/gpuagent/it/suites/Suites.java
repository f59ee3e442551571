package dev.gpuagent.it.suites;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Builds the programs in src/test/suites against one version of a framework. */
final class Suites {
  private static final String SOURCES = "it-tests/src/test/suites";

  private final Path classes;
  private final Path folder;
  private final List<Path> libraries = new ArrayList<>();

  Suites(Path folder, List<Path> framework) {
    this.folder = folder;
    classes = folder.resolve("classes");
    libraries.addAll(framework);
    libraries.add(deviceJar(folder));
    Stream.of("jocl", "jna", "gpuagent-api").map(Project::library).forEach(libraries::add);
  }

  /** Takes Maven's coordinates, with spaces between them. */
  Suites(Path folder, String artifacts) {
    this(folder, Arrays.stream(artifacts.split(" ")).map(Project::artifact).toList());
  }

  /** In a jar, it is a library, and so no call site. */
  static Path deviceJar(Path folder) {
    Path jar = folder.resolve("device.jar");
    List<Object> words = new ArrayList<>(List.of("cf", jar));
    for (String part : List.of("suites/Device.class", "programs/NoGpu.class", "programs/binding")) {
      words.addAll(List.of("-C", Project.TEST_CLASSES, "dev/gpuagent/it/" + part));
    }
    run("jar", words);
    return jar;
  }

  private static Path source(String name) {
    return Project.ROOT.resolve(SOURCES).resolve(name.replace('.', '/') + ".java");
  }

  static String line(String program, String mark) {
    return Marks.line(SOURCES, program, mark);
  }

  /** The operations of each range, with those of the ranges within it. */
  static Map<String, Long> counts(Report byRange) {
    return byRange.groups().getOrDefault("range", List.of()).stream()
        .collect(toMap(group -> String.valueOf(group.name()), Report.Group::count));
  }

  /** Takes lines of a count and a name. */
  static Map<String, Long> counts(String table) {
    return table
        .lines()
        .map(line -> line.strip().split(" ", 2))
        .collect(toMap(cells -> cells[1], cells -> Long.valueOf(cells[0])));
  }

  private static void run(String tool, List<?> words) {
    StringWriter said = new StringWriter();
    PrintWriter out = new PrintWriter(said, true);
    String[] arguments = words.stream().map(String::valueOf).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(out, out, arguments))
        .as("%s", said)
        .isZero();
  }

  Suites with(Path... more) {
    libraries.addAll(List.of(more));
    return this;
  }

  Suites compile(String... programs) {
    return compile(Arrays.stream(programs).map(Suites::source).toList());
  }

  Suites compile(List<Path> sources) {
    String classPath = libraries.stream().map(Path::toString).collect(joining(File.pathSeparator));
    List<Object> words = new ArrayList<>(List.of("--release", 17, "-d", classes, "-cp", classPath));
    words.addAll(sources);
    run("javac", words);
    return this;
  }

  Launch launch(Object... words) {
    return addTo(new Launch(folder, words));
  }

  Launch addTo(Launch launch) {
    return launch.first(libraries.toArray(Path[]::new)).first(classes);
  }

  /** Makes a jar for {@code java -jar}, which names the libraries. */
  Path pack(Path jar, String mainClass) {
    String classPath = libraries.stream().map(each -> " " + each.toUri()).collect(joining("\n "));
    Path manifest = Project.write(folder.resolve("manifest"), "Class-Path:" + classPath + "\n");
    run("jar", List.of("cfme", jar, manifest, mainClass, "-C", classes, "."));
    return jar;
  }
}
