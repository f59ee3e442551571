package dev.gpuagent.it.frameworks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Project;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The programs whose frameworks are too large for a dependency of every build. */
public enum Framework {
  ONNX_RUNTIME("WithOnnxRuntime", Jars.ONNX_RUNTIME),
  DJL(
      "WithDjl",
      Jars.ONNX_RUNTIME,
      "ai.djl:api:0.36.0",
      "ai.djl.onnxruntime:onnxruntime-engine:0.36.0",
      "com.google.code.gson:gson:2.13.1",
      "net.java.dev.jna:jna:5.17.0"),
  MODELS("Models"),
  CUDF("WithCudf", Jars.CUDF),
  CUDF_POOL("CudfPool", Jars.CUDF),
  CUDF_RANGES("CudfRanges", Jars.CUDF),
  MODEL_RUNS("ModelRuns", Jars.ONNX_RUNTIME),
  SDK("WithSdk", Jars.SDK),
  SDK_LAUNCHES("LaunchesInSpans", Jars.SDK),
  SHOP(
      "Shop",
      Stream.of(
              Jars.of("org.springframework.boot:spring-%s:3.5.16", "boot boot-autoconfigure"),
              Jars.of(
                  "org.springframework:spring-%s:6.2.19",
                  "core jcl beans aop context expression web webmvc"),
              Jars.of("io.micrometer:micrometer-%s:1.15.12", "commons observation"),
              new String[] {
                "org.apache.tomcat.embed:tomcat-embed-core:10.1.55",
                "jakarta.annotation:jakarta.annotation-api:2.1.1"
              })
          .flatMap(Stream::of)
          .toArray(String[]::new));

  private static final String SOURCES = "it-tests/src/test/frameworks";
  private static final Path CLASSES = Project.TARGET.resolve("test-classes-frameworks");

  private final String program;
  private final List<String> libraries;
  private boolean compiled;

  private static final class Jars {
    /** scripts/get-onnxruntime has the same. */
    static final String ONNX_RUNTIME = "com.microsoft.onnxruntime:onnxruntime_gpu:1.29.0";

    static final String CUDF = "ai.rapids:cudf:26.08.1:cuda13";
    static final String[] SDK =
        of("io.opentelemetry:opentelemetry-%s:1.68.0", "api context common sdk-common sdk-trace");
    static final List<String> LOGGING =
        List.of("org.slf4j:slf4j-api:2.0.17", "org.slf4j:slf4j-nop:2.0.17");

    static String[] of(String coordinates, String names) {
      return Stream.of(names.split(" ")).map(coordinates::formatted).toArray(String[]::new);
    }
  }

  Framework(String program, String... libraries) {
    this.program = "dev.gpuagent.it.frameworks." + program;
    this.libraries = Stream.concat(Stream.of(libraries), Jars.LOGGING.stream()).toList();
  }

  /** Compiles those of the hardware check's bundle, and prints their jars. */
  public static void main(String[] arguments) {
    EnumSet.range(ONNX_RUNTIME, CUDF_RANGES).stream()
        .flatMap(each -> Stream.of(each.build()))
        .distinct()
        .forEach(System.out::println);
  }

  /** With everything that would use the network turned off. */
  public Launch launch(Path folder, Object... arguments) {
    return prepare(
            new Launch(folder, Stream.concat(Stream.of(program), Stream.of(arguments)).toArray()),
            folder)
        .withTestClasses()
        .first(CLASSES);
  }

  /** The same for any program that uses the framework. */
  Launch prepare(Launch launch, Path folder) {
    return launch
        .first(build())
        .environment("ORT_DISABLE_TELEMETRY", 1)
        .environment("DJL_OFFLINE", true)
        .environment("OPT_OUT_TRACKING", true)
        .environment("DJL_CACHE_DIR", folder.resolve("djl"));
  }

  /** The end of the call site that its program marks. */
  public String line(String mark) {
    return Marks.line(SOURCES, program, mark);
  }

  /** Gives its jars. The bundle has no compiler, and brings the results. */
  private synchronized Path[] build() {
    Path[] jars = libraries.stream().map(Project::artifact).toArray(Path[]::new);
    if (!compiled && Files.exists(Project.ROOT.resolve("pom.xml"))) {
      Path sources = Project.ROOT.resolve(SOURCES);
      String[] arguments = {
        "--release=17",
        "-proc:none",
        "-cp",
        Stream.concat(
                Stream.of(jars),
                Stream.of(
                    Project.TEST_CLASSES, Project.library("jocl"), Project.library("gpuagent-api")))
            .map(Path::toString)
            .collect(joining(File.pathSeparator)),
        "-sourcepath",
        sources.toString(),
        "-d",
        CLASSES.toString(),
        sources.resolve(program.replace('.', '/') + ".java").toString()
      };
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
      compiled = true;
    }
    return jars;
  }
}
