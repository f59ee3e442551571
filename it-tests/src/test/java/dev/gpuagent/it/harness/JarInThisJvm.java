package dev.gpuagent.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * The built jar's command line without a JVM of its own, for tests that only read a trace with it.
 */
final class JarInThisJvm {
  private static final Method RUN = find();

  private JarInThisJvm() {}

  /**
   * Gives the standard output of a command that must succeed. Names of files count from the folder.
   */
  static String output(Path folder, Stream<Object> arguments) {
    String[] words =
        arguments
            .map(String::valueOf)
            .map(
                word -> Files.exists(folder.resolve(word)) ? folder.resolve(word).toString() : word)
            .toArray(String[]::new);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    try {
      assertThat(RUN.invoke(null, new PrintWriter(out), new PrintWriter(err), words))
          .as("%s", err)
          .isEqualTo(0);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return out.toString();
  }

  private static Method find() {
    try {
      ClassLoader jar =
          new URLClassLoader(
              new URL[] {Project.JAR.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
      Method load =
          jar.loadClass("dev.gpuagent.PayloadLoader").getDeclaredMethod("load", String.class);
      load.setAccessible(true);
      return ((Class<?>) load.invoke(null, "dev.gpuagent.agent.cli.Main"))
          .getMethod("run", PrintWriter.class, PrintWriter.class, String[].class);
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
