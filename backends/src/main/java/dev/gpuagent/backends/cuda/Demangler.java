package dev.gpuagent.backends.cuda;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.recorder.Budget;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Spells C++ kernel names as in the source: by the C++ runtime, where it is there and willing. */
final class Demangler {
  private static final int ENTRY_BYTES = 128;

  private final Map<String, String> known = new ConcurrentHashMap<>();

  private final int room;
  private final AtomicInteger usedBytes = new AtomicInteger();

  Demangler(Budget budget) {
    room = budget.bytesFor(Budget.Share.DEMANGLED_NAMES);
  }

  /** Its cache starts afresh when it is full, which costs only time. */
  String demangle(String name) {
    String readable = name.startsWith("_Z") ? known.get(name) : name;
    if (readable == null) {
      readable = ask(name);
      if (usedBytes.addAndGet(ENTRY_BYTES + name.length() + readable.length()) > room) {
        known.clear();
        usedBytes.set(0);
      }
      known.put(name, readable);
    }
    return readable;
  }

  private static String ask(String name) {
    try {
      Function demangle = NativeLibraries.open("libstdc++.so.6").getFunction("__cxa_demangle");
      Pointer result = demangle.invokePointer(new Object[] {name, 0L, 0L, new int[1]});
      if (result == null) {
        return LongSymbol.spell(name);
      }
      String readable = result.getString(0, "UTF-8");
      Native.free(Pointer.nativeValue(result));
      return readable;
    } catch (UnsatisfiedLinkError e) {
      return LongSymbol.spell(name);
    }
  }
}
