package dev.gpuagent.trace.perfetto;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;

import java.util.Arrays;
import java.util.List;

/**
 * A message of perfetto.proto that is being written, by the numbers of its fields. Protobuf's own
 * builders and encoder are 230 classes, which would take longer to load than a short program runs.
 */
final class Proto {
  private static final int LONGEST_VARINT = 10;

  byte[] bytes = new byte[32];
  int size;

  /** For any whole number but a sint, and for an enum. */
  Proto number(int field, long value) {
    return tag(field, WIRETYPE_VARINT).varint(value);
  }

  Proto signed(int field, long value) {
    return number(field, zigZag(value));
  }

  Proto real(int field, double value) {
    tag(field, WIRETYPE_FIXED64).makeRoom(Double.BYTES);
    for (int i = 0; i < Double.BYTES; i++) {
      bytes[size++] = (byte) (Double.doubleToRawLongBits(value) >>> (Byte.SIZE * i));
    }
    return this;
  }

  Proto text(int field, String value) {
    return bytes(field, Names.text(value));
  }

  Proto bytes(int field, byte[] value) {
    return bytes(field, value, value.length);
  }

  Proto bytes(int field, byte[] value, int length) {
    return tag(field, WIRETYPE_LENGTH_DELIMITED).varint(length).append(value, length);
  }

  /** Takes fields that are encoded already. */
  Proto append(byte[] value, int length) {
    makeRoom(length);
    System.arraycopy(value, 0, bytes, size, length);
    size += length;
    return this;
  }

  /** Later changes of the value do not show. */
  Proto message(int field, Proto value) {
    return bytes(field, value.bytes, value.size);
  }

  /** For a packed list of sints. */
  Proto series(int field, List<Long> values) {
    Proto packed = new Proto();
    for (long value : values) {
      packed.varint(zigZag(value));
    }
    return values.isEmpty() ? this : message(field, packed);
  }

  Proto clear() {
    size = 0;
    return this;
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  static int widthOf(long varint) {
    return Math.max(1, (Long.SIZE - Long.numberOfLeadingZeros(varint) + 6) / 7);
  }

  private Proto tag(int field, int type) {
    return varint((long) field << 3 | type);
  }

  private Proto varint(long value) {
    makeRoom(LONGEST_VARINT);
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
    return this;
  }

  private void makeRoom(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more + LONGEST_VARINT));
    }
  }

  private static long zigZag(long value) {
    return value << 1 ^ value >> (Long.SIZE - 1);
  }
}
