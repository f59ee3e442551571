package dev.gpuagent.backends.cuda;

import java.util.function.LongFunction;

/** A copy of one of CUPTI's buffers, with a list of its records. It is filled anew for each. */
final class CuptiBuffer {
  /** More than a buffer has. No record is smaller than a word. */
  static final int WORDS = 1 << 13;

  /** The bits of an entry that have its record's place, in words. */
  static final int PLACE_MASK = WORDS - 1;

  final long[] words = new long[WORDS];

  /** Above a record's place, that of a kernel has a hash of its name. */
  final long[] entries = new long[WORDS];

  /** Kernels' names lie outside the buffer. This reads one by its address. */
  final LongFunction<String> names;

  int count;

  /** Buffers are numbered as they are requested. */
  long sequence;

  /** False if CUPTI could not step to the buffer's end. */
  boolean whole;

  CuptiBuffer(LongFunction<String> names) {
    this.names = names;
  }

  /** In bytes. */
  int offsetOf(int index) {
    return ((int) entries[index] & PLACE_MASK) * Long.BYTES;
  }

  /** The lowest bytes of the result are those of the field there, which must lie in one word. */
  long from(int offset) {
    return words[offset / Long.BYTES] >>> (offset % Long.BYTES * Byte.SIZE);
  }
}
