package dev.gpuagent.trace.perfetto;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Trace;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.Deflater;

/** Gathers packets and writes them as compressed chunks, each of which loads on its own. */
public final class ChunkWriter implements Closeable {
  /** Past 64 KiB, zlib would spend time on sliding its window. */
  private static final int CHUNK_BYTES = 62 * 1024;

  /**
   * It takes as long as level 1, and gives a seventh fewer bytes. Level 3 takes a quarter longer.
   */
  private static final int LEVEL = 2;

  /** Two tags and two lengths. */
  private static final int HEADER_BYTES = 16;

  private final OutputStream out;
  private final Deflater deflater = new Deflater(LEVEL);

  private byte[] packets = new byte[CHUNK_BYTES + CHUNK_BYTES / 8];
  private int size;

  // Used again for each chunk, as fresh heap costs a page fault for every few dozen launches.
  private byte[] compressed = new byte[CHUNK_BYTES / 4];

  private final BitSet machines = new BitSet();
  private long bytesWritten;

  /** Where the event begins that is being written, or that a fault cut short. */
  private int eventStart;

  boolean inEvent;

  /** Starts at random, so that files of different processes can be concatenated. */
  private int lastSequenceId = ThreadLocalRandom.current().nextInt(1, 2_000_000_000);

  /** What the tables of one part may take, before they start afresh. */
  final long tableBytes;

  public ChunkWriter(OutputStream out) {
    this(out, 1 << 20);
  }

  /** It and a part's tables take about {@code heapBytes}, within what readers can cope with. */
  public ChunkWriter(OutputStream out, long heapBytes) {
    tableBytes = Math.max(64 << 10, Math.min(4 << 20, (heapBytes - packets.length) / 3 * 2));
    this.out = out;
  }

  int newSequenceId() {
    return ++lastSequenceId;
  }

  /** True the first time that it is asked about a machine. */
  boolean isNewMachine(int machine) {
    boolean known = machines.get(machine);
    machines.set(machine);
    return !known;
  }

  void add(Packet packet) {
    add(Trace.newBuilder().addPacket(packet).build().toByteArray());
  }

  /** Takes an encoded {@link Trace}. */
  void add(byte[] trace) {
    if (packets.length - size < trace.length) {
      packets = Arrays.copyOf(packets, 2 * (size + trace.length));
    }
    System.arraycopy(trace, 0, packets, size, trace.length);
    size += trace.length;
  }

  /** Chunks end only here, so that a cut file holds whole events. */
  void beginEvent() throws IOException {
    size = inEvent ? eventStart : size;
    inEvent = false;
    if (size >= CHUNK_BYTES) {
      flush();
    }
    eventStart = size;
    inEvent = true;
  }

  /** Hands all packets so far to the operating system. */
  public void flush() throws IOException {
    size = inEvent ? eventStart : size;
    inEvent = false;
    if (size == 0) {
      return;
    }
    int compressedBytes = compress();
    int packetBytes =
        CodedOutputStream.computeTagSize(Packet.COMPRESSED_PACKETS_FIELD_NUMBER)
            + CodedOutputStream.computeUInt32SizeNoTag(compressedBytes)
            + compressedBytes;
    CodedOutputStream header = CodedOutputStream.newInstance(compressed, 0, HEADER_BYTES);
    header.writeTag(Trace.PACKET_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    header.writeUInt32NoTag(packetBytes);
    header.writeTag(Packet.COMPRESSED_PACKETS_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    header.writeUInt32NoTag(compressedBytes);
    int length = header.getTotalBytesWritten() + compressedBytes;
    System.arraycopy(compressed, 0, compressed, header.spaceLeft(), header.getTotalBytesWritten());
    out.write(compressed, header.spaceLeft(), length);
    size = 0;
    bytesWritten += length;
  }

  /** Into {@link #compressed}, after the room for a header. Gives the length. */
  private int compress() {
    deflater.reset();
    deflater.setInput(packets, 0, size);
    deflater.finish();
    int end = HEADER_BYTES;
    while (!deflater.finished()) {
      compressed = end < compressed.length ? compressed : Arrays.copyOf(compressed, 2 * end);
      end += deflater.deflate(compressed, end, compressed.length - end);
    }
    return end - HEADER_BYTES;
  }

  public long bytesWritten() {
    return bytesWritten;
  }

  @Override
  public void close() throws IOException {
    try (out) {
      flush();
    } finally {
      deflater.end();
    }
  }
}
