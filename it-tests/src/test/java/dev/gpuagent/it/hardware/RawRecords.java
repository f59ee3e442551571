package dev.gpuagent.it.hardware;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads a dump of CUPTI's buffers for what the agent's trace hides: CUPTI's own order of times. */
final class RawRecords {
  private static final int DRIVER_CALL = 4;
  private static final int KERNEL = 10;

  private RawRecords() {}

  /** The time from each launch's start to its kernel's, in the order of the launches. */
  static long[] launchDelays(Path dump) throws IOException {
    Map<Integer, Long> calls = new HashMap<>();
    SortedMap<Integer, Long> kernels = new TreeMap<>();
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(dump)))) {
      while (in.available() > 0) {
        ByteBuffer bytes =
            ByteBuffer.wrap(in.readNBytes(in.readInt())).order(ByteOrder.LITTLE_ENDIAN);
        for (int records = in.readInt(); records > 0; records--) {
          int at = in.readInt();
          if (bytes.getInt(at) == DRIVER_CALL) {
            calls.put(bytes.getInt(at + 32), bytes.getLong(at + 8));
          } else if (bytes.getInt(at) == KERNEL) {
            kernels.put(bytes.getInt(at + 92), bytes.getLong(at + 16));
          }
        }
        for (int names = in.readInt(); names > 0; names--) {
          in.readLong();
          in.readUTF();
        }
      }
    }
    return kernels.entrySet().stream()
        .mapToLong(kernel -> kernel.getValue() - calls.get(kernel.getKey()))
        .toArray();
  }
}
