package dev.gpuagent.it.natives;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The ways to a GPU that only native interception sees, each with a program that follows Stage. */
public enum Way {
  APARAPI("WithAparapi"),
  JOGAMP("WithJogAmp"),
  JAVACPP("WithJavaCpp"),
  JNA("WithJna"),
  FFM("WithFfm"),
  JOCL_BLAST("WithBlas"),
  LATE("Late"),
  CUDA_JAVACPP("CudaWithJavaCpp"),
  CUDA_FFM("CudaWithFfm"),
  CUDA_RUNTIME_FFM("CudartWithFfm");

  public static final String SOURCES_25 = "it-tests/src/test/java25";
  private static final Path CLASSES_25 = Project.TARGET.resolve("test-classes-25");
  private static final Path LATE_LIBRARY = Project.TARGET.resolve("liblate.so");
  private static boolean built;

  private final String program;

  Way(String program) {
    this.program = "dev.gpuagent.it.natives." + program;
  }

  /** Builds what Maven does not, for the hardware check's bundle. */
  public static void main(String[] arguments) {
    build();
  }

  /** For any program that uses {@link Late}. */
  public static Launch withLate(Launch launch) {
    build();
    return launch.flags("-Dlate=" + LATE_LIBRARY);
  }

  /** For any program that needs Java 25 to compile. */
  public static Launch onJava25(Launch launch) {
    build();
    return launch.on(Jdk.V25).first(CLASSES_25);
  }

  public Launch launch(Path folder, String... arguments) {
    Launch launch =
        new Launch(folder, Stream.concat(Stream.of(program), Stream.of(arguments)).toArray())
            .withTestClasses();
    return switch (this) {
      case APARAPI -> launch.first(libraries("aparapi", "aparapi-jni", "bcel", "scala-library"));
      case JOGAMP ->
          launch.first(
              Stream.of("jocl:jocl:2.6.0", "gluegen:gluegen-rt:2.6.0")
                  .flatMap(name -> Stream.of(name, name + ":natives-linux-amd64"))
                  .map(name -> Project.artifact("org.jogamp." + name))
                  .toArray(Path[]::new));
      case JAVACPP -> javaCpp(launch, "opencl:3.0-1.5.13");
      case CUDA_JAVACPP -> javaCpp(launch, "cuda:12.6-9.5-1.5.11");
      case JNA -> launch.first(libraries("jna"));
      case FFM, CUDA_FFM, CUDA_RUNTIME_FFM -> onJava25(launch);
      case JOCL_BLAST -> launch;
      case LATE -> withLate(launch);
    };
  }

  /** The end of the call site that its program marks. */
  public String line(String mark) {
    return Marks.line(
        name().endsWith("FFM") ? SOURCES_25 : "it-tests/src/test/java", program, mark);
  }

  private static Launch javaCpp(Launch launch, String preset) {
    return launch
        .flags("-Dorg.bytedeco.javacpp.cachedir=" + Project.TARGET.resolve("javacpp"))
        .first(
            Project.library("javacpp"),
            Project.artifact("org.bytedeco:" + preset),
            Project.artifact("org.bytedeco:" + preset + ":linux-x86_64"));
  }

  private static Path[] libraries(String... names) {
    return Stream.of(names).map(Project::library).toArray(Path[]::new);
  }

  /** The bundle has no compiler, and brings the results. */
  private static synchronized void build() {
    if (built || !Files.exists(Project.ROOT.resolve("it-tests/src/test/c"))) {
      return;
    }
    String script =
        """
        "$1" -cp "$2:$3" -d "$4" $(find "$5" -name '*.java')
        echo 'int neighbour_marker;' | gcc -shared -fPIC -xc - -o "$6/libneighbour.so"
        gcc -O2 -Wall -Werror -D_GNU_SOURCE -shared -fPIC -I"$7" -I"$7/linux" it-tests/src/test/c/late.c \\
          -o "$6/liblate.so" -L"$6" -Wl,--no-as-needed,-rpath,'$ORIGIN' -lneighbour
        """;
    new Command(
            Project.ROOT,
            "bash",
            "-ec",
            script,
            "build",
            Jdk.V25.tool("javac"),
            Project.TEST_CLASSES,
            Project.library("gpuagent-api"),
            CLASSES_25,
            SOURCES_25,
            Project.TARGET,
            Jdk.V17.tool("java").resolve("../../include").normalize())
        .run()
        .succeeded();
    built = true;
  }
}
