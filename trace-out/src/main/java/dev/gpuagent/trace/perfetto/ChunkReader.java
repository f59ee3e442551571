package dev.gpuagent.trace.perfetto;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Trace;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a file's compressed chunks, up to its end or to where it was cut. */
final class ChunkReader implements Closeable {
  static final int MAX_CHUNK_BYTES = 16 * 1024 * 1024;
  private static final int PACKET_TAG =
      Trace.PACKET_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private final InputStream in;
  private boolean cut;
  private long bytesRead;

  ChunkReader(InputStream in) {
    this.in = new BufferedInputStream(in);
  }

  /** The framed packets of the next chunk, or null when there is no whole chunk left. */
  byte @Nullable [] next() throws IOException {
    int tag = in.read();
    if (tag < 0) {
      return null;
    }
    byte[] packet = tag == 0 ? null : readPacket(tag);
    try {
      if (packet != null) {
        byte[] packets = inflate(packet);
        bytesRead += CodedOutputStream.computeByteArraySize(Trace.PACKET_FIELD_NUMBER, packet);
        return packets;
      }
    } catch (IOException e) {
      if (packet == null || packet.length == 0 || packet[packet.length - 1] != 0 || !restIsZero()) {
        throw e;
      }
    }
    // After a crash, some file systems leave zeros in place of the last writes.
    if (!restIsZero()) {
      throw new IOException("data follows a gap");
    }
    cut = true;
    return null;
  }

  /** The length of the whole chunks so far. */
  long bytesRead() {
    return bytesRead;
  }

  boolean wasCut() {
    return cut;
  }

  private byte @Nullable [] readPacket(int tag) throws IOException {
    if (tag != PACKET_TAG) {
      throw new IOException("a packet starts wrongly");
    }
    int first = in.read();
    int length;
    try {
      length = first < 0 ? 1 : CodedInputStream.readRawVarint32(first, in);
    } catch (InvalidProtocolBufferException e) {
      return null;
    }
    if (length < 0 || length > MAX_CHUNK_BYTES) {
      throw new IOException("a packet is too long");
    }
    byte[] packet = in.readNBytes(length);
    return packet.length < length || length == 0 ? null : packet;
  }

  private static byte[] inflate(byte[] packet) throws IOException {
    ByteString compressed = Packet.parseFrom(packet).getCompressedPackets();
    if (compressed.isEmpty()) {
      throw new IOException("a packet is not a chunk");
    }
    try (InputStream zlib = new InflaterInputStream(compressed.newInput())) {
      byte[] packets = zlib.readNBytes(MAX_CHUNK_BYTES);
      if (zlib.read() >= 0) {
        throw new IOException("a chunk is too long");
      }
      return packets;
    }
  }

  private boolean restIsZero() throws IOException {
    byte[] block = new byte[8192];
    byte[] zeros = new byte[block.length];
    for (int length = in.read(block); length > 0; length = in.read(block)) {
      if (!Arrays.equals(block, 0, length, zeros, 0, length)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
