package dev.gpuagent.agent;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnFile;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;

/**
 * Loads the agent's library as System.load does, but without the warning of Java 24 and later: a
 * JVM that turns out to have no GPU work must print nothing. It keeps to a refusal.
 */
final class QuietLoader implements OwnFile.Loader {
  private static final int FIRST_THAT_WARNS = 24;

  private final Instrumentation instrumentation;

  QuietLoader(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  @Override
  public void load(File library) throws IOException {
    try {
      if (Runtime.version().feature() < FIRST_THAT_WARNS || !wouldOnlyWarn()) {
        System.load(library.getPath());
        return;
      }
      Method load = ClassLoader.class.getDeclaredMethod("loadLibrary", Class.class, File.class);
      load.setAccessible(true);
      load.invoke(null, QuietLoader.class, library);
    } catch (ReflectiveOperationException e) {
      throw new IOException(NativeLibraries.reason(requireNonNullElse(e.getCause(), e)), e);
    }
  }

  private boolean wouldOnlyWarn() throws ReflectiveOperationException {
    Set<Module> own = Set.of(QuietLoader.class.getModule());
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of("jdk.internal.module", own),
        Map.of("java.lang", own),
        Set.of(),
        Map.of());
    Object setting =
        Class.forName("jdk.internal.module.ModuleBootstrap")
            .getMethod("illegalNativeAccess")
            .invoke(null);
    return String.valueOf(setting).equals("WARN");
  }
}
