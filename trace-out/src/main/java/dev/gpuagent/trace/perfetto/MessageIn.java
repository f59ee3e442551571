package dev.gpuagent.trace.perfetto;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One level of a protobuf message, indexed by field. An absent field reads as 0 or null. */
final class MessageIn {
  private final byte[] data;

  /** Three slots a field: its number, its value or offset, and its length (-1 for a scalar). */
  private long[] index = new long[3 * 6];

  private int used;

  /** The encoded length. */
  final int size;

  MessageIn(byte[] data, int offset, int length) throws IOException {
    this.data = data;
    this.size = length;
    CodedInputStream in = CodedInputStream.newInstance(data, offset, length);
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int field = WireFormat.getTagFieldNumber(tag);
      switch (WireFormat.getTagWireType(tag)) {
        case WireFormat.WIRETYPE_VARINT -> add(field, in.readInt64(), -1);
        case WireFormat.WIRETYPE_FIXED64 -> add(field, in.readFixed64(), -1);
        case WireFormat.WIRETYPE_FIXED32 -> add(field, in.readFixed32(), -1);
        case WireFormat.WIRETYPE_LENGTH_DELIMITED -> {
          int fieldSize = in.readRawVarint32();
          add(field, offset + in.getTotalBytesRead(), fieldSize);
          in.skipRawBytes(fieldSize);
        }
        default -> throw new IOException("a field has an unknown wire type");
      }
    }
  }

  boolean has(int field) {
    return slotOf(field, 0) >= 0;
  }

  long number(int field) {
    int slot = slotOf(field, 0);
    return slot < 0 ? 0 : index[slot + 1];
  }

  double real(int field) {
    return Double.longBitsToDouble(number(field));
  }

  List<Long> numbers(int field) {
    List<Long> values = new ArrayList<>();
    for (int slot = slotOf(field, 0); slot >= 0; slot = slotOf(field, slot + 3)) {
      values.add(index[slot + 1]);
    }
    return values;
  }

  byte @Nullable [] bytes(int field) throws IOException {
    int slot = slotOf(field, 0);
    if (slot < 0) {
      return null;
    }
    int offset = (int) index[slot + 1];
    return Arrays.copyOfRange(data, offset, offset + lengthAt(slot));
  }

  @Nullable String text(int field) throws IOException {
    byte[] bytes = bytes(field);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  String textOrEmpty(int field) throws IOException {
    return requireNonNullElse(text(field), "");
  }

  @Nullable MessageIn message(int field) throws IOException {
    int slot = slotOf(field, 0);
    return slot < 0 ? null : messageAt(slot);
  }

  List<MessageIn> messages(int field) throws IOException {
    List<MessageIn> messages = new ArrayList<>();
    for (int slot = slotOf(field, 0); slot >= 0; slot = slotOf(field, slot + 3)) {
      messages.add(messageAt(slot));
    }
    return messages;
  }

  private MessageIn messageAt(int slot) throws IOException {
    return new MessageIn(data, (int) index[slot + 1], lengthAt(slot));
  }

  private int lengthAt(int slot) throws IOException {
    if (index[slot + 2] < 0) {
      throw new IOException("field " + index[slot] + " has the wrong type");
    }
    return (int) index[slot + 2];
  }

  private int slotOf(int field, int from) {
    for (int slot = from; slot < used; slot += 3) {
      if (index[slot] == field) {
        return slot;
      }
    }
    return -1;
  }

  private void add(int field, long value, int length) throws IOException {
    if (used == index.length) {
      if (used > 3 * 50_000) {
        throw new IOException("a message has too many fields");
      }
      index = Arrays.copyOf(index, 2 * used);
    }
    index[used++] = field;
    index[used++] = value;
    index[used++] = length;
  }
}
