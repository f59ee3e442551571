package dev.gpuagent.backends.cuda;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Spells C++ kernel names as in the source, where the C++ runtime is there to do it. */
final class Demangler {
  private static final int MAX_NAMES = 10_000;

  private final Map<String, String> known = new ConcurrentHashMap<>();

  String demangle(String name) {
    if (known.size() >= MAX_NAMES) {
      known.clear();
    }
    return known.computeIfAbsent(name, Demangler::ask);
  }

  private static String ask(String name) {
    if (!name.startsWith("_Z")) {
      return name;
    }
    try {
      Function demangle = NativeLibraries.open("libstdc++.so.6").getFunction("__cxa_demangle");
      Pointer result = demangle.invokePointer(new Object[] {name, 0L, 0L, new int[1]});
      if (result == null) {
        return name;
      }
      String readable = result.getString(0, "UTF-8");
      Native.free(Pointer.nativeValue(result));
      return readable;
    } catch (UnsatisfiedLinkError e) {
      return name;
    }
  }
}
