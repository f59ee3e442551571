package dev.gpuagent.trace.perfetto;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/** Gathers packets and writes them as compressed chunks, each of which loads on its own. */
public final class ChunkWriter implements Closeable {
  private static final int CHUNK_BYTES = 128 * 1024;

  private final OutputStream out;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final MessageOut packets = new MessageOut();
  private final MessageOut chunk = new MessageOut();
  private final MessageOut framed = new MessageOut();
  private final BitSet machines = new BitSet();
  private long bytesWritten;

  /** Starts at random, so that files of different processes can be concatenated. */
  private int lastSequenceId = ThreadLocalRandom.current().nextInt(1, 2_000_000_000);

  public ChunkWriter(OutputStream out) {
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

  void add(MessageOut packet) throws IOException {
    packets.message(Proto.TRACE_PACKET, packet);
  }

  /** Chunks end only here, so that a cut file holds whole events. */
  void eventDone() throws IOException {
    if (packets.size() >= CHUNK_BYTES) {
      flush();
    }
  }

  /** Hands all packets so far to the operating system. */
  public void flush() throws IOException {
    if (packets.size() == 0) {
      return;
    }
    ByteArrayOutputStream compressed = new ByteArrayOutputStream(packets.size() / 3);
    deflater.reset();
    try (DeflaterOutputStream zlib = new DeflaterOutputStream(compressed, deflater, 16 * 1024)) {
      packets.moveTo(zlib);
    }
    chunk.bytes(Proto.Packet.COMPRESSED_PACKETS, compressed.toByteArray());
    bytesWritten += framed.message(Proto.TRACE_PACKET, chunk).size();
    framed.moveTo(out);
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
