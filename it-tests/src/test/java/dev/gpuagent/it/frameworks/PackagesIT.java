package dev.gpuagent.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Made-up classes in the frameworks' packages, in one folder with the program, as in a fat jar. */
class PackagesIT {
  private static final List<String> PACKAGES =
      List.of(
          "ai.onnxruntime",
          "ai.djl.inference",
          "ai.rapids.cudf",
          "com.nvidia.spark.rapids",
          "org.nd4j.linalg",
          "com.nvidia.cuvs.lucene",
          "org.apache.lucene.sandbox",
          "de.kherud.llama");
  private static final String CL = "dev.gpuagent.it.programs.binding.OpenCl";

  @TempDir Path folder;

  @Test
  void theirWorkIsOnTheLineThatCalledThem() {
    List<String> compile =
        new ArrayList<>(List.of("-cp", Project.TEST_CLASSES.toString(), "-d", folder.toString()));
    StringBuilder main =
        new StringBuilder("package com.acme; class Main { public static void main(String[] a) {");
    main.append("var cl = " + CL + ".open(); var q = cl.queue(0);");
    main.append("var k = cl.kernel(\"add\", cl.buffer(64), 1);\n");
    for (String each : PACKAGES) {
      String source =
          "package %s; public class Op { public static void run(%s cl, Object q, Object k) { cl.launch(q, k, 64); } }";
      compile.add(
          Project.write(folder.resolve(each + "/Op.java"), source.formatted(each, CL)).toString());
      main.append(each + ".Op.run(cl, q, k);\n");
    }
    compile.add(Project.write(folder.resolve("Main.java"), main + "cl.finish(q); } }").toString());
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, compile.toArray(String[]::new)))
        .isZero();

    new Launch(folder, "com.acme.Main").withTestClasses().first(folder).agent().run().succeeded();

    assertThat(Report.in(folder).whole().named("add"))
        .extracting(Report.Site::site)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, PACKAGES.size())
                .mapToObj(i -> "com.acme.Main.main(Main.java:" + (i + 2) + ")")
                .toList());
  }
}
