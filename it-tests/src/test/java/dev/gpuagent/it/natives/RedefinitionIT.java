package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedefinitionIT {
  private static final String SOURCE =
      "public class Edited implements java.util.function.Consumer<Runnable> {"
          + " public void accept(Runnable launch) { launch.run(); } }";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JNA", "JOCL"})
  void eachVersionOfAClassHasItsOwnLines(ClStack stack) throws IOException {
    List<String> expected = new ArrayList<>();
    for (int version = 0; version < Redefined.VERSIONS; version++) {
      Path source =
          Project.write(folder.resolve(version + "/Edited.java"), "\n".repeat(version) + SOURCE);
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()))
          .isZero();
      expected.add("Edited.accept(Edited.java:" + (version + 1) + ") " + Redefined.LAUNCHES);
    }
    stack
        .launch(folder, Redefined.class)
        .first(folder.resolve("0"))
        .agent()
        .flags("-javaagent:" + ownAgent())
        .run()
        .succeeded();
    assertThat(Report.in(folder, Launch.TRACE, "--app", "Edited").whole().named("add"))
        .extracting(site -> site.site() + " " + site.count())
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private Path ownAgent() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Redefined.class.getName());
    manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
    Path jar = folder.resolve("own.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }
}
