package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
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
    assertThat(entries())
        .contains("META-INF/LICENSE", PAYLOAD + "com/sun/jna/Native.classdata")
        .noneMatch(
            name -> name.matches(PAYLOAD + "(org/jocl|jcuda|org/lwjgl|dev/gpuagent/api)/.*"));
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
        "api|model|recorder|analysis|reports|trace|backends|instrumentation|agent|examples|jna|bytebuddy|picocli|jocl|jcuda|lwjgl";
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
