package dev.gpuagent.it.natives;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Launches from the class Edited, whose versions lie in numbered folders. It is its own agent, and
 * swaps them in as a debugger does.
 */
public final class Redefined {
  static final int VERSIONS = 6;
  static final int LAUNCHES = 10;

  private static Instrumentation instrumentation;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] arguments) throws Exception {
    OpenCl cl = OpenCl.open();
    Object queue = cl.queue(0);
    Object add = cl.kernel("add", cl.buffer(1), 1);
    Class<?> type = Class.forName("Edited");
    Consumer<Runnable> edited = (Consumer<Runnable>) type.getConstructor().newInstance();
    for (int version = 0; version < VERSIONS; version++) {
      instrumentation.redefineClasses(
          new ClassDefinition(type, Files.readAllBytes(Path.of(version + "/Edited.class"))));
      // Frees the last version, so that the next can take its addresses.
      System.gc();
      for (int i = 0; i < LAUNCHES; i++) {
        edited.accept(() -> cl.launch(queue, add, 1));
      }
    }
    cl.finish(queue);
  }
}
