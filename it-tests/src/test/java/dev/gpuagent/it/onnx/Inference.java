package dev.gpuagent.it.onnx;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Project;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * The programs that run ONNX models. ONNX Runtime is too large for a dependency of every build, so
 * they are compiled here.
 */
public enum Inference {
  ONNX_RUNTIME("WithOnnxRuntime"),
  DJL(
      "WithDjl",
      "ai.djl:api:0.36.0",
      "ai.djl.onnxruntime:onnxruntime-engine:0.36.0",
      "com.google.code.gson:gson:2.13.1",
      "net.java.dev.jna:jna:5.17.0",
      "org.slf4j:slf4j-api:2.0.17",
      "org.slf4j:slf4j-nop:2.0.17");

  /** scripts/get-onnxruntime has the same. */
  private static final String RUNTIME = "com.microsoft.onnxruntime:onnxruntime_gpu:1.29.0";

  private static final String SOURCES = "it-tests/src/test/onnx";
  private static final Path CLASSES = Project.TARGET.resolve("test-classes-onnx");

  private final String program;
  private final List<String> libraries;
  private boolean compiled;

  Inference(String program, String... libraries) {
    this.program = "dev.gpuagent.it.onnx." + program;
    this.libraries = List.of(libraries);
  }

  /** With everything that would use the network turned off. */
  public Launch launch(Path folder, int threads, int runs) {
    String natives =
        new Command(folder, Project.script("get-onnxruntime")).run().succeeded().out().strip();
    Path[] jars =
        Stream.concat(Stream.of(RUNTIME), libraries.stream())
            .map(Project::artifact)
            .toArray(Path[]::new);
    compile(jars);
    return new Launch(folder, program, threads, runs)
        .first(jars)
        .first(CLASSES)
        .flags("-Donnxruntime.native.path=" + natives)
        .environment("ORT_DISABLE_TELEMETRY", 1)
        .environment("DJL_OFFLINE", true)
        .environment("OPT_OUT_TRACKING", true)
        .environment("DJL_CACHE_DIR", folder.resolve("djl"));
  }

  /** The end of the call site that its program marks. */
  public String line(String mark) {
    return Marks.line(SOURCES, program, mark);
  }

  private synchronized void compile(Path[] jars) {
    if (compiled) {
      return;
    }
    Path sources = Project.ROOT.resolve(SOURCES);
    String[] arguments = {
      "--release=17",
      "-proc:none",
      "-cp",
      Stream.of(jars).map(Path::toString).collect(joining(File.pathSeparator)),
      "-sourcepath",
      sources.toString(),
      "-d",
      CLASSES.toString(),
      sources.resolve(program.replace('.', '/') + ".java").toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    compiled = true;
  }
}
