package dev.gpuagent.trace.perfetto;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.model.Text;

/** Names as a trace holds them. Released ones never change; see docs/internals/trace-format.md. */
final class Names {
  static final int FORMAT_VERSION = 3;

  /** Only a folded part needs more, so earlier releases still read the others. */
  static final int UNFOLDED_FORMAT_VERSION = 2;

  /** Bounds a packet, which may hold a whole stack. */
  static final int LENGTH = 4096;

  /**
   * Those of cuDF reach 20,000 characters. The names of one call's operations must fit into {@link
   * InternReader#MAX_BYTES} beside a full table, at a byte for each character.
   */
  static final int KERNEL_LENGTH = 24_000;

  static final String ALLOCATED_MEMORY = "allocated memory";
  static final String KERNEL_NAME = "kernel_name";
  static final String RATE = "bytes_per_s";

  private Names() {}

  static byte[] text(String text) {
    return Text.cut(text, LENGTH).getBytes(UTF_8);
  }

  /** For what may be a kernel's name. */
  static byte[] longText(String text) {
    return text.length() > LENGTH && text.chars().allMatch(each -> each < 128)
        ? Text.cut(text, KERNEL_LENGTH).getBytes(UTF_8)
        : text(text);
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
   * same in all files of a recording.
   */
  static long id(long recording, String name) {
    return Text.hash(recording, name);
  }
}
