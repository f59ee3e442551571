package dev.gpuagent.backends.cuda;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Saves CUPTI's raw buffers, for tests to replay, in the file that the system property {@code
 * gpuagent.cupti.dump} names. Each is written as three counted lists: its bytes, the offsets of its
 * records, and the kernel names by address.
 */
record BufferDump(Path file) {
  static @Nullable BufferDump ifAsked() {
    String file = System.getProperty("gpuagent.cupti.dump");
    return file == null ? null : new BufferDump(Path.of(file));
  }

  void append(CuptiBuffer buffer, int used) {
    ByteBuffer whole = ByteBuffer.allocate(CuptiBuffer.WORDS * Long.BYTES);
    whole.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(buffer.words);
    byte[] bytes = Arrays.copyOf(whole.array(), used);
    List<Integer> offsets = IntStream.range(0, buffer.count).mapToObj(buffer::offsetOf).toList();
    Map<Long, String> names = new HashMap<>();
    for (int offset : offsets) {
      if (whole.getInt(offset) == Layout.Kind.KERNEL
          && buffer.from(offset + Layout.KERNEL_NAME) != 0) {
        names.computeIfAbsent(buffer.from(offset + Layout.KERNEL_NAME), buffer.names::apply);
      }
    }
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(
                Files.newOutputStream(
                    file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)))) {
      out.writeInt(bytes.length);
      out.write(bytes);
      out.writeInt(offsets.size());
      for (int offset : offsets) {
        out.writeInt(offset);
      }
      out.writeInt(names.size());
      for (Map.Entry<Long, String> name : names.entrySet()) {
        out.writeLong(name.getKey());
        out.writeUTF(name.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
