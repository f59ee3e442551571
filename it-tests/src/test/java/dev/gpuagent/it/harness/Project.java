package dev.gpuagent.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Where the build left things. */
public final class Project {
  public static final Path ROOT =
      Path.of(System.getProperty("project.root")).toAbsolutePath().normalize();
  public static final Path JAR = ROOT.resolve("agent/target/gpuagent.jar");
  public static final Path EXAMPLES = ROOT.resolve("examples/target/examples.jar");
  public static final Path TARGET = ROOT.resolve("it-tests/target");
  public static final Path TEST_CLASSES = TARGET.resolve("test-classes");
  public static final Path CACHE =
      Path.of(
          System.getenv()
              .getOrDefault(
                  "GPUAGENT_CACHE", System.getProperty("user.home") + "/.cache/gpuagent"));

  private Project() {}

  /** A dependency of this module, by its file name without version and extension. */
  public static Path library(String name) {
    return TARGET.resolve("lib/" + name + ".jar");
  }

  /** Any jar, as group:artifact:version[:classifier], from Maven's repository. */
  public static synchronized Path artifact(String coordinates) {
    String[] parts = coordinates.split(":");
    String classifier = parts.length > 3 ? parts[3] : null;
    Path repository =
        Path.of(
            System.getProperty(
                "maven.repository", System.getProperty("user.home") + "/.m2/repository"));
    Path jar =
        repository.resolve(
            String.join(
                "/",
                parts[0].replace('.', '/'),
                parts[1],
                parts[2],
                parts[1] + "-" + parts[2] + (classifier == null ? "" : "-" + classifier) + ".jar"));
    if (!Files.exists(jar)) {
      String artifact =
          String.join(":", parts[0], parts[1], parts[2], "jar")
              + (classifier == null ? "" : ":" + classifier);
      new Command(
              ROOT,
              script("../mvnw"),
              "-B",
              "-q",
              "-N",
              "-Dmaven.repo.local=" + repository,
              "dependency:get",
              "-Dtransitive=false",
              "-Dartifact=" + artifact)
          .run()
          .succeeded();
    }
    return jar;
  }

  public static String script(String name) {
    return ROOT.resolve("scripts").resolve(name).normalize().toString();
  }

  public static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path write(Path file, String text) {
    try {
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sorted by name. */
  public static List<Path> traces(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".pftrace")).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
