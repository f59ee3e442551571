package dev.gpuagent.trace.perfetto;

import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Encoded packets in which a few numbers can be changed. Protobuf lets a number be padded with
 * zeros, so each keeps its place, and no length around it changes.
 */
final class Stencil {
  private static final int MAX_WIDTH = 10;

  final byte[] bytes;

  /** By number: how many bytes it has. */
  private final int[] widths;

  // By hole: where it is, and which number goes there.
  private final int[] offsets;
  private final int[] numbers;

  /**
   * Finds the holes by encoding twice, with each number changed by another amount.
   *
   * @param values what it must have room for, beside all that {@code narrower} had room for
   */
  Stencil(long[] values, @Nullable Stencil narrower, Function<long[], byte[]> encoder) {
    widths = new int[values.length];
    long[] least = new long[values.length];
    long[] raised = new long[values.length];
    for (int i = 0; i < values.length; i++) {
      widths[i] = Math.max(Proto.widthOf(values[i]), narrower == null ? 0 : narrower.widths[i]);
      least[i] = 1L << (7 * (widths[i] - 1));
      raised[i] = least[i] + i + 1;
    }
    byte[] one = encoder.apply(least);
    byte[] other = encoder.apply(raised);
    bytes = one;
    offsets = IntStream.range(0, one.length).filter(at -> one[at] != other[at]).toArray();
    numbers = Arrays.stream(offsets).map(at -> other[at] - one[at] - 1).toArray();
  }

  /** False if one of them is too wide. */
  boolean fill(long[] values) {
    for (int hole = 0; hole < offsets.length; hole++) {
      int width = widths[numbers[hole]];
      long rest = values[numbers[hole]];
      if (width < MAX_WIDTH && rest >>> (7 * width) != 0) {
        return false;
      }
      int at = offsets[hole];
      int last = at + width - 1;
      // Not a counted loop, which the JIT compiler would spend long on unrolling.
      for (; rest >>> 7 != 0 || at < last; rest >>>= 7) {
        bytes[at++] = (byte) (rest | 0x80);
      }
      bytes[last] = (byte) rest;
    }
    return true;
  }
}
