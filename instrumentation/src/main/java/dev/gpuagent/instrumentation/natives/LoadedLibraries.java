package dev.gpuagent.instrumentation.natives;

import java.util.LinkedHashSet;
import java.util.Set;

/** Looks into the libraries that the program has loaded, and never loads one. */
public final class LoadedLibraries {
  private LoadedLibraries() {}

  /** Every function of that name. Their libraries stay loaded from now on. */
  public static Set<Long> functions(String name) {
    Set<Long> found = new LinkedHashSet<>();
    long function = 0;
    for (int library = 0; function != -1; function = find(library++, name)) {
      if (function != 0) {
        found.add(function);
      }
    }
    return found;
  }

  private static native long find(int library, String name);
}
