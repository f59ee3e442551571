package dev.gpuagent.trace.perfetto;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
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
  private static final int CHUNK_BYTES = 128 * 1024;

  private final OutputStream out;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);

  private byte[] packets = new byte[CHUNK_BYTES + CHUNK_BYTES / 8];
  private int size;

  // Used again for each chunk, as fresh heap costs a page fault for every few dozen launches.
  private byte[] compressed = new byte[CHUNK_BYTES / 16];
  private byte[] chunk = {};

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
    tableBytes = Math.max(CHUNK_BYTES / 2, Math.min(4 << 20, (heapBytes - packets.length) / 3 * 2));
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
    Packet.Builder packet = Packet.newBuilder().setCompressedPackets(compress());
    Trace trace = Trace.newBuilder().addPacket(packet).build();
    int length = trace.getSerializedSize();
    chunk = chunk.length < length ? new byte[length + length / 8] : chunk;
    trace.writeTo(CodedOutputStream.newInstance(chunk));
    out.write(chunk, 0, length);
    size = 0;
    bytesWritten += length;
  }

  /** It holds until the next call. */
  private ByteString compress() {
    deflater.reset();
    deflater.setInput(packets, 0, size);
    deflater.finish();
    int length = 0;
    while (!deflater.finished()) {
      compressed = length < compressed.length ? compressed : Arrays.copyOf(compressed, 2 * length);
      length += deflater.deflate(compressed, length, compressed.length - length);
    }
    return UnsafeByteOperations.unsafeWrap(compressed, 0, length);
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
