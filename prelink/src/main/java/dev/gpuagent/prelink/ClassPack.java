package dev.gpuagent.prelink;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The one entry of the jar that has the agent's classes, which PayloadLoader reads. As entries of
 * their own, every JVM would index all of them at its start.
 *
 * <p>It begins with ints: the count, the hashes of the names in rising order, and where each class
 * begins and the last ends. A class is its name, whether it is deflated, and its file.
 */
public final class ClassPack {
  private ClassPack() {}

  /** Takes class files by their names with dots. */
  public static byte[] write(Map<String, byte[]> classes, Predicate<String> deflates)
      throws IOException {
    List<String> names =
        classes.keySet().stream().sorted().sorted(Comparator.comparing(String::hashCode)).toList();
    ByteArrayOutputStream pack = new ByteArrayOutputStream();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    DataOutputStream index = new DataOutputStream(pack);
    int indexBytes = (2 * names.size() + 2) * Integer.BYTES;
    index.writeInt(names.size());
    for (String name : names) {
      index.writeInt(name.hashCode());
    }
    for (String name : names) {
      index.writeInt(indexBytes + body.size());
      DataOutputStream header = new DataOutputStream(body);
      header.writeUTF(name);
      header.writeBoolean(deflates.test(name));
      try (OutputStream file = deflates.test(name) ? new DeflaterOutputStream(body) : body) {
        file.write(classes.get(name));
      }
    }
    index.writeInt(indexBytes + body.size());
    body.writeTo(pack);
    return pack.toByteArray();
  }

  public static Map<String, byte[]> read(byte[] pack) throws IOException {
    ByteBuffer index = ByteBuffer.wrap(pack);
    int count = index.getInt();
    Map<String, byte[]> classes = new TreeMap<>();
    for (int place = 1 + count; place <= 2 * count; place++) {
      int start = index.getInt(place * Integer.BYTES);
      int end = index.getInt((place + 1) * Integer.BYTES);
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(pack, start, end - start));
      String name = in.readUTF();
      try (InputStream file = in.readBoolean() ? new InflaterInputStream(in) : in) {
        classes.put(name, file.readAllBytes());
      }
    }
    return classes;
  }
}
