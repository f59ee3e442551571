package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/** Packs {@link Awkward} as a program, and its helper layer as a library. */
final class Packaging {
  static final Path JOCL = Project.library("jocl");

  private Packaging() {}

  static Path program(Path classes) throws IOException {
    String name = Awkward.class.getName().replace('.', '/') + ".class";
    copy(Project.TEST_CLASSES.resolve(name), classes.resolve(name));
    return classes;
  }

  static Path library(Path jar) throws IOException {
    Files.createDirectories(jar.getParent());
    String classes = OpenCl.class.getPackageName().replace('.', '/');
    tool("jar", "cf", jar, "-C", Project.TEST_CLASSES, classes);
    return jar;
  }

  static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    Files.copy(from, to);
  }

  static void tool(String name, Object... arguments) {
    String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words))
        .as(name)
        .isZero();
  }
}
