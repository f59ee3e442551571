package dev.gpuagent.it.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Payload;
import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** A user finds help by searching for a message's words, so they must be today's. */
class TroubleshootingIT {
  @Test
  void eachHeadingIsAMessageOfTheJar() throws IOException {
    List<String> phrases =
        Project.read(Project.ROOT.resolve("docs/troubleshooting.md"))
            .lines()
            .filter(line -> line.startsWith("### "))
            .flatMap(line -> Arrays.stream(line.split("`")[1].split("…")))
            .map(String::strip)
            .toList();
    String code = ownCode();
    assertThat(phrases).isNotEmpty().filteredOn(phrase -> !code.contains(phrase)).isEmpty();
  }

  private static String ownCode() throws IOException {
    StringBuilder text = new StringBuilder();
    try (ZipFile jar = new ZipFile(Project.JAR.toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("dev/gpuagent/.*|.*/libgpuagent.*")) {
          text.append(new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
        }
      }
    }
    Payload.classesOf(Project.JAR)
        .forEach(
            (name, file) ->
                text.append(name.startsWith("dev.gpuagent.") ? new String(file, ISO_8859_1) : ""));
    return text.toString();
  }
}
