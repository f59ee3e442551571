package dev.gpuagent.trace.perfetto;

import com.google.protobuf.ByteString;

/** Names as a trace holds them. Released ones never change; see docs/internals/trace-format.md. */
final class Names {
  static final int FORMAT_VERSION = 3;

  /** Only a folded part needs more, so earlier releases still read the others. */
  static final int UNFOLDED_FORMAT_VERSION = 2;

  /** Long enough for C++ template names, and short enough to bound a packet. */
  static final int LENGTH = 4096;

  static final String ALLOCATED_MEMORY = "allocated memory";

  private Names() {}

  static ByteString text(String text) {
    return ByteString.copyFromUtf8(text.substring(0, Math.min(text.length(), LENGTH)));
  }

  /** The constant that has this name in a trace. */
  static <E extends Enum<E>> E parse(String name, E otherwise) {
    for (E constant : otherwise.getDeclaringClass().getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(name)) {
        return constant;
      }
    }
    return otherwise;
  }

  /**
   * An id that follows from a name alone, and so outlasts the tables that are cleared, and is the
   * same in all files of a recording. No digest: that would fix the program's security providers.
   */
  static long id(long recording, String name) {
    long hash = recording;
    for (int i = 0; i < name.length(); i++) {
      hash = Long.rotateLeft((hash ^ name.charAt(i)) * 0x9E3779B97F4A7C15L, 29);
    }
    return hash;
  }
}
