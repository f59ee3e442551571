package dev.gpuagent.trace.perfetto;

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

  private final OutputStream out;
  private final Deflater deflater = new Deflater(LEVEL);

  private final Proto packets = new Proto();

  // Used again for each chunk, as fresh heap costs a page fault for every few dozen launches.
  private byte[] compressed = new byte[CHUNK_BYTES / 4];
  private final Proto packet = new Proto();
  private final Proto chunk = new Proto();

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
    tableBytes = Math.max(64 << 10, Math.min(4 << 20, (heapBytes - 2L * CHUNK_BYTES) / 3 * 2));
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

  void add(Proto next) {
    packets.message(Trace.PACKET_FIELD_NUMBER, next);
  }

  /** Takes an encoded {@link Trace}. */
  void add(byte[] trace) {
    packets.append(trace, trace.length);
  }

  /** Chunks end only here, so that a cut file holds whole events. */
  void beginEvent() throws IOException {
    packets.size = inEvent ? eventStart : packets.size;
    inEvent = false;
    if (packets.size >= CHUNK_BYTES) {
      flush();
    }
    eventStart = packets.size;
    inEvent = true;
  }

  /** Hands all packets so far to the operating system. */
  public void flush() throws IOException {
    packets.size = inEvent ? eventStart : packets.size;
    inEvent = false;
    if (packets.size == 0) {
      return;
    }
    int length = compress();
    packet.clear().bytes(Packet.COMPRESSED_PACKETS_FIELD_NUMBER, compressed, length);
    chunk.clear().message(Trace.PACKET_FIELD_NUMBER, packet);
    out.write(chunk.bytes, 0, chunk.size);
    packets.size = 0;
    bytesWritten += chunk.size;
  }

  /** Gives the length. */
  private int compress() {
    deflater.reset();
    deflater.setInput(packets.bytes, 0, packets.size);
    deflater.finish();
    int length = 0;
    while (!deflater.finished()) {
      compressed = length < compressed.length ? compressed : Arrays.copyOf(compressed, 2 * length);
      length += deflater.deflate(compressed, length, compressed.length - length);
    }
    return length;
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
