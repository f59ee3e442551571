package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Payload;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.ChangedJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A further GPU API takes one package and one line, and its own attribute reaches the report. */
class ToyApiIT {
  private static final String BINDING =
      """
      package toy;
      public class Toy {
        public static void launch(String kernel, String flavour, long ns) { launchNative(kernel, flavour, ns); }
        static void launchNative(String kernel, String flavour, long ns) {}
      }
      """;
  private static final String PROGRAM =
      """
      public class Play {
        public static void main(String[] arguments) {
          for (int i = 0; i < 100; i++) toy.Toy.launch("stir", i < 25 ? "plain" : "mint", 1000);
        }
      }
      """;

  @TempDir static Path built;
  @TempDir Path folder;
  private static Path jar;

  @BeforeAll
  static void addTheApiToTheJar() throws IOException {
    String list =
        Project.read(Project.ROOT.resolve("agent/src/main/java/dev/gpuagent/agent/GpuApis.java"));
    Path registered =
        Project.write(
            built.resolve("GpuApis.java"),
            list.replace("List.of(", "List.of(new dev.gpuagent.backends.toy.ToyApi(), "));
    Path classes = built.resolve("agent");
    compile(classes, registered, Project.TEST_CLASSES.resolve("toy/ToyApi.java"));
    compile(
        built.resolve("program"),
        Project.write(built.resolve("Toy.java"), BINDING),
        Project.write(built.resolve("Play.java"), PROGRAM));
    jar = ChangedJar.copy(built);
    Map<String, byte[]> all = Payload.classesOf(jar);
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = classes.relativize(file).toString().replace(".class", "").replace('/', '.');
        all.put(name, Files.readAllBytes(file));
      }
    }
    Payload.replace(jar, all);
  }

  @ParameterizedTest
  @ValueSource(strings = {"timeline=on", "timeline=off"})
  void itsWorkIsOnItsLineWithItsAttribute(String option) {
    Result run =
        new Launch(folder, "Play")
            .first(built.resolve("program"))
            .flags("-javaagent:" + jar + "=file=" + Launch.TRACE + "," + option)
            .run()
            .succeeded();

    assertThat(run.err()).contains("stir", "Play.main(Play.java:3)", "Toy GPU: busy");
    // The released jar reads it, as no report knows an API.
    Report.Site site = Report.in(folder).exact().sites().get(0);
    assertThat(List.of(site.site(), site.name(), site.count(), site.gpuNs()))
        .containsExactly("Play.main(Play.java:3)", "stir", 100L, 100_000L);
    assertThat(site.launch())
        .isEqualTo(
            new Report.Geometry(
                null, null, 0.75, null, null, null, null, null, null, Map.of("flavour", "mint")));
    assertThat(Perfetto.rows(folder.resolve(Launch.TRACE), "select count(*) from gpu_slice"))
        .containsExactly(option.endsWith("on") ? "100" : "0");
  }

  private static void compile(Path into, Path... sources) {
    Stream<Object> words = Stream.of("-d", into, "-cp", Project.JAR.resolveSibling("payload.zip"));
    String[] all =
        Stream.concat(words, Stream.of(sources)).map(Object::toString).toArray(String[]::new);
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, all))
        .isZero();
  }
}
