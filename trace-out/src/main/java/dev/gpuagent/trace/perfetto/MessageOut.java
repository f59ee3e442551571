package dev.gpuagent.trace.perfetto;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A protobuf message under construction. Nesting one in another empties it for its next use. */
final class MessageOut {
  /** Long enough for C++ template names, and short enough to bound a packet. */
  static final int MAX_TEXT_LENGTH = 4096;

  private final Bytes bytes = new Bytes();
  private final CodedOutputStream out = CodedOutputStream.newInstance(bytes, 512);

  MessageOut number(int field, long value) throws IOException {
    out.writeInt64(field, value);
    return this;
  }

  MessageOut real(int field, double value) throws IOException {
    out.writeDouble(field, value);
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
    out.writeByteArray(field, value);
    return this;
  }

  MessageOut message(int field, MessageOut child) throws IOException {
    child.out.flush();
    out.writeByteArray(field, child.bytes.array, 0, child.bytes.size);
    child.bytes.size = 0;
    return this;
  }

  int size() throws IOException {
    out.flush();
    return bytes.size;
  }

  void moveTo(OutputStream target) throws IOException {
    int size = size();
    bytes.size = 0;
    target.write(bytes.array, 0, size);
  }

  /** Unlike ByteArrayOutputStream, takes no lock and lends its array. */
  private static final class Bytes extends OutputStream {
    private byte[] array = new byte[512];
    private int size;

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      if (size + length > array.length) {
        array = Arrays.copyOf(array, Math.max(size + length, 2 * array.length));
      }
      System.arraycopy(source, offset, array, size, length);
      size += length;
    }
  }
}
