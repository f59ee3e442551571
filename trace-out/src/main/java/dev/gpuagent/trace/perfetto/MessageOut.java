package dev.gpuagent.trace.perfetto;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A protobuf message under construction. Nesting one in another empties it for its next use. */
final class MessageOut {
  /** Long enough for C++ template names, and short enough to bound a packet. */
  static final int MAX_TEXT_LENGTH = 4096;

  /** A tag, and a number or a length. */
  private static final int MAX_FIELD_BYTES = 15;

  // An encoder cannot be rewound, so each message follows the last until the array is used up.
  private byte[] array = new byte[1024];
  private CodedOutputStream out = CodedOutputStream.newInstance(array);
  private int start;

  MessageOut number(int field, long value) throws IOException {
    withRoom(0).writeInt64(field, value);
    return this;
  }

  MessageOut real(int field, double value) throws IOException {
    withRoom(0).writeDouble(field, value);
    return this;
  }

  MessageOut text(int field, @Nullable String value) throws IOException {
    if (value != null) {
      // Encoded here, as protobuf may log a warning about half a surrogate pair.
      bytes(field, value.substring(0, Math.min(value.length(), MAX_TEXT_LENGTH)).getBytes(UTF_8));
    }
    return this;
  }

  MessageOut bytes(int field, byte[] value) throws IOException {
    withRoom(value.length).writeByteArray(field, value);
    return this;
  }

  MessageOut message(int field, MessageOut child) throws IOException {
    int size = child.size();
    withRoom(size).writeByteArray(field, child.array, child.start, size);
    child.start += size;
    return this;
  }

  int size() {
    return array.length - out.spaceLeft() - start;
  }

  void moveTo(OutputStream target) throws IOException {
    int size = size();
    start += size;
    target.write(array, start - size, size);
  }

  private CodedOutputStream withRoom(int bytes) {
    if (out.spaceLeft() < bytes + MAX_FIELD_BYTES) {
      moveToFront(bytes + MAX_FIELD_BYTES);
    }
    return out;
  }

  private void moveToFront(int room) {
    int size = size();
    byte[] target = size + room > array.length ? new byte[2 * (size + room)] : array;
    System.arraycopy(array, start, target, 0, size);
    array = target;
    out = CodedOutputStream.newInstance(array, size, array.length - size);
    start = 0;
  }
}
