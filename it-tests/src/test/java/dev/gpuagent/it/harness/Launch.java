package dev.gpuagent.it.harness;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Java program to run in a folder, as a user would. */
public final class Launch {
  public static final String TRACE = "run.pftrace";
  private static final List<String> USUAL_LIBRARIES =
      List.of(
          "jocl",
          "gpuagent-api",
          "jcuda",
          "jcuda-natives-linux-x86_64",
          "jcublas",
          "jcublas-natives-linux-x86_64",
          "lwjgl",
          "lwjgl-natives-linux",
          "lwjgl-opencl",
          "lwjgl-cuda",
          "jocl-blast");

  /**
   * In the test suite, most programs are over before the optimising compiler has paid for itself.
   */
  private static final boolean BRIEF = Boolean.getBoolean("programs.brief");

  private final Path folder;
  private final List<String> prefix = new ArrayList<>();
  private final List<String> flags = new ArrayList<>();
  private final List<Path> classPath = new ArrayList<>();
  private final List<String> program = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Jdk jdk = Jdk.V17;
  private boolean patient = true;
  private boolean fullJit;
  private boolean asUser;

  /** The words are the main class, or -jar and a jar, and the arguments. */
  public Launch(Path folder, Object... words) {
    this.folder = folder;
    Arrays.stream(words)
        .forEach(
            word -> program.add(word instanceof Class<?> main ? main.getName() : word.toString()));
    if (words[0] instanceof Class) {
      withTestClasses();
      fullJit = ((Class<?>) words[0]).getPackageName().matches(".*\\.(load|bench)");
    }
  }

  /** As the programs of the packages load and bench have. */
  public Launch withFullJit() {
    fullJit = true;
    return this;
  }

  public Launch withTestClasses() {
    classPath.addAll(List.of(Project.TEST_CLASSES, Project.TARGET.resolve("classes")));
    USUAL_LIBRARIES.forEach(name -> classPath.add(Project.library(name)));
    return this;
  }

  /** One of the examples, by its simple name. */
  public static Launch example(Path folder, String name, Object... arguments) {
    return new Launch(
            folder,
            Stream.concat(Stream.of("dev.gpuagent.examples." + name), Arrays.stream(arguments))
                .toArray())
        .first(Project.EXAMPLES);
  }

  /** Writes {@link #TRACE}, unless the options say otherwise. */
  public Launch agent(String... options) {
    return flags("-javaagent:" + Project.JAR + "=file=" + TRACE + "," + String.join(",", options));
  }

  /** Otherwise the exit waits as long as a slow machine needs to finish the trace. */
  public Launch withExitLimit() {
    patient = false;
    return this;
  }

  /** With none of the flags and variables that make other tests quick and steady. */
  public Launch asUser() {
    asUser = true;
    return withFullJit().withExitLimit();
  }

  public Launch flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /** Puts jars at the front of the class path. */
  public Launch first(Path... jars) {
    classPath.addAll(0, List.of(jars));
    return this;
  }

  public Launch on(Jdk chosen) {
    jdk = chosen;
    return this;
  }

  public Launch environment(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  public Launch preload(Object library) {
    environment.merge("LD_PRELOAD", library.toString(), (first, next) -> first + " " + next);
    return this;
  }

  /** A command that runs java in its turn. */
  public Launch through(String... words) {
    prefix.addAll(List.of(words));
    return this;
  }

  /** The ledger goes to ledger.tsv. */
  public Launch onStandIn(String... scenario) {
    Tools.fromConda("cuda-12");
    Path file = Project.write(folder.resolve("gpu.scenario"), String.join("\n", scenario) + "\n");
    return through(Project.script("on-standin-gpu"), "--scenario", file.toString())
        .environment("GPUAGENT_CACHE", Project.CACHE)
        .environment("STANDIN_LEDGER", folder.resolve("ledger.tsv"));
  }

  public Running start() {
    List<String> words = new ArrayList<>(prefix);
    words.add(jdk.tool("java").toString());
    if (BRIEF && !fullJit) {
      words.add("-XX:TieredStopAtLevel=1");
    }
    if (patient) {
      words.add("-Dgpuagent.exit.ms=60000");
    }
    words.addAll(flags);
    if (!classPath.isEmpty()) {
      words.addAll(
          List.of(
              "-cp", classPath.stream().map(Path::toString).collect(joining(File.pathSeparator))));
    }
    words.addAll(program);
    Command command = new Command(folder, words);
    return (asUser ? command.withUsersEnvironment() : command).environment(environment).start();
  }

  public Result run() {
    try (Running running = start()) {
      return running.finish();
    }
  }
}
