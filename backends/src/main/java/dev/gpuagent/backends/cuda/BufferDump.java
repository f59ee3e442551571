package dev.gpuagent.backends.cuda;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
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

  void append(ByteBuffer buffer, List<Integer> offsets, Map<Long, String> names) {
    byte[] bytes = new byte[buffer.limit()];
    buffer.get(0, bytes);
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
