package dev.gpuagent.it.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Payload;
import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the jar shows a program, and which way the modules depend. */
class StructureIT {
  private static final String PAYLOAD = "gpuagent-payload/";

  @Test
  void theJarShowsOnlyItsEntry() throws IOException {
    assertThat(entries())
        .filteredOn(name -> !name.startsWith(PAYLOAD) || name.endsWith(".class"))
        .filteredOn(name -> !name.matches("META-INF/(MANIFEST.MF|LICENSE|NOTICE)?"))
        .containsExactlyInAnyOrder(
            "dev/gpuagent/Entry.class",
            "dev/gpuagent/Launcher.class",
            "dev/gpuagent/PayloadLoader.class");
  }

  @Test
  void theJarHasItsLicenceAndNoBinding() throws IOException {
    assertThat(entries()).contains("META-INF/LICENSE");
    assertThat(Payload.classesOf(Project.JAR).keySet())
        .contains("com.sun.jna.Native")
        .noneMatch(
            name ->
                name.matches(
                    "(org.jocl|jcuda|org.lwjgl|org.objectweb|dev.gpuagent.(api|prelink))\\..*"));
  }

  /** The build has changed them, and many load only after a fault. */
  @Test
  void theJvmAcceptsEveryClassOfOursAndLinksNoLambda() throws Exception {
    Map<String, byte[]> classes = Payload.classesOf(Project.JAR);
    classes.keySet().removeIf(name -> !name.startsWith("dev.gpuagent."));
    assertThat(classes).hasSizeGreaterThan(1000);
    try (URLClassLoader jar =
        new URLClassLoader(
            new URL[] {Project.JAR.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
      Method load =
          jar.loadClass("dev.gpuagent.PayloadLoader").getDeclaredMethod("load", String.class);
      load.setAccessible(true);
      for (Map.Entry<String, byte[]> each : classes.entrySet()) {
        // Reflection has the class verified.
        ((Class<?>) load.invoke(null, each.getKey())).getDeclaredConstructors();
        assertThat(new String(each.getValue(), ISO_8859_1))
            .as(each.getKey())
            .doesNotContain("LambdaMetafactory");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "api,             api",
    "model,           model",
    "recorder,        model|recorder",
    "instrumentation, model|recorder|instrumentation|jna|bytebuddy",
    "backends,        model|recorder|instrumentation|backends|jna",
    "trace-out,       model|trace",
    "analysis,        model|analysis",
    "reports,         model|analysis|reports",
    "prelink,         prelink",
    "agent,           model|recorder|backends|instrumentation|trace|analysis|reports|agent|picocli",
    "examples,        examples|api|jocl|jcuda"
  })
  void aModuleUsesOnlyWhatLiesBelowIt(String module, String allowed) {
    StringWriter listing = new StringWriter();
    PrintWriter out = new PrintWriter(listing, true);
    String classes = Project.ROOT.resolve(module + "/target/classes").toString();
    assertThat(
            ToolProvider.findFirst("jdeps")
                .orElseThrow()
                .run(out, out, "-verbose:package", "-filter:none", classes))
        .isZero();
    String dependencies = listing.toString();
    String watched = ".*-> (dev\\.gpuagent\\.|com\\.sun\\.|net\\.|org\\.)?(%s)\\b.*";
    String all =
        "api|prelink|model|recorder|analysis|reports|trace|backends|instrumentation|agent|examples|jna|bytebuddy|picocli|jocl|jcuda|lwjgl";
    assertThat(dependencies.lines().filter(line -> line.matches(watched.formatted(all))))
        .isNotEmpty()
        .allMatch(line -> line.matches(watched.formatted(allowed)));
  }

  private static List<String> entries() throws IOException {
    try (ZipFile jar = new ZipFile(Project.JAR.toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }
}
