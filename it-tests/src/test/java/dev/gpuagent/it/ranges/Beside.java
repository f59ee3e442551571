package dev.gpuagent.it.ranges;

import java.nio.file.Path;

/** The Java side of two copies of beside.c. */
final class Beside {
  static final String LIBRARY = path("libfirst.so");

  private Beside() {}

  static void load() {
    System.load(LIBRARY);
    System.load(path("libsecond.so"));
  }

  static String path(String library) {
    return Path.of(Stages.LIBRARY).resolveSibling(library).toString();
  }

  static native void holdFirst();

  static native void launchPooledFirst(int count);

  static native void launchPooledSecond(int count);

  static native void launchOnLentThreadSecond();
}
