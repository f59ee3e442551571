package dev.gpuagent.trace.perfetto;

import com.google.protobuf.CodedInputStream;
import dev.gpuagent.model.Text;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one trace file, a chunk at a time, so that several files can be read side by side. */
public final class TraceReader implements Closeable {
  private static final int PLAUSIBLE_OPEN_PARTS = 10_000;

  /** Decoded, a packet can take fifty times its size. */
  private static final int PACKET_BYTES = ChunkReader.MAX_CHUNK_BYTES / 8;

  private final Path file;
  private final long from;
  private final long to;
  private final PartSinks sinks;
  private final ChunkReader chunks;
  private final Map<Long, SequenceReader> sequences = new LinkedHashMap<>();
  private boolean anyHeader;

  private long wallClockNs;

  /** Asks {@code sinks} for a sink whenever a part begins. A merged file has many parts. */
  public TraceReader(Path file, PartSinks sinks) throws TraceException {
    this(file, TraceBytes.open(file, 0), 0, Long.MAX_VALUE, sinks);
  }

  /** Reads only the chunks between two offsets, at which no part may be open. */
  TraceReader(Path file, InputStream in, long from, long to, PartSinks sinks) {
    this.file = file;
    this.from = from;
    this.to = to;
    this.sinks = sinks;
    chunks = new ChunkReader(in);
  }

  /** Reads all of a trace that is not in a file. */
  public static void read(byte[] trace, PartSinks sinks) throws IOException {
    InputStream in = new ByteArrayInputStream(trace);
    try (TraceReader reader = new TraceReader(Path.of("totals"), in, 0, trace.length, sinks)) {
      for (boolean more = true; more; ) {
        more = reader.readChunk();
      }
    }
  }

  /** Delivers the next chunk's events. At the end of the file, ends all parts and returns false. */
  public boolean readChunk() throws TraceException {
    try {
      byte[] chunk = offset() < to ? chunks.next() : null;
      if (chunk != null) {
        readPackets(chunk);
      }
      if (!anyHeader) {
        throw chunk == null && chunks.wasCut()
            ? TraceException.withoutEvents(
                file, "is not a gpuagent trace, or is cut off before its first event")
            : new IOException("no header");
      }
      if (chunk == null) {

        sequences.values().forEach(sequence -> sequence.end(false, false));
      }
      return chunk != null;
    } catch (TraceException e) {
      throw e;
    } catch (IOException e) {
      throw new TraceException(
          file,
          anyHeader
              ? "is corrupt after byte " + offset() + ": " + Text.reason(e)
              : "is not a gpuagent trace");
    }
  }

  /** How far the reading has come, in nanoseconds since 1970. */
  public long wallClockNs() {
    return wallClockNs;
  }

  boolean hasOpenParts() {
    return sequences.values().stream().anyMatch(SequenceReader::hasHeader);
  }

  /** Where in the file the next chunk starts. */
  long offset() {
    return from + bytesRead();
  }

  public long bytesRead() {
    return chunks.bytesRead();
  }

  private void readPackets(byte[] chunk) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(chunk);
    SequenceReader current = null;
    long currentId = 0;
    while (in.readTag() != 0) {
      int length = in.readRawVarint32();
      int offset = in.getTotalBytesRead();
      in.skipRawBytes(length);
      if (length > PACKET_BYTES) {
        throw new IOException("a packet is too long");
      }
      Packet packet = Packet.parser().parseFrom(chunk, offset, length);
      long id = packet.getSequenceId();
      if (current == null || id != currentId) {
        leave(current, currentId);
        if (!sequences.containsKey(id)) {
          // A sequence without a header holds energy alone, and is over when another begins.
          sequences.values().removeIf(sequence -> !sequence.hasHeader());
        }
        current = sequences.computeIfAbsent(id, unused -> new SequenceReader(file, sinks));
        currentId = id;
      }
      current.read(packet);
      anyHeader |= current.hasHeader();
      if (current.hasEnded()) {
        leave(current, currentId);
        current = null;
      }
    }
    leave(current, currentId);
  }

  private void leave(@Nullable SequenceReader sequence, long id) throws IOException {
    if (sequence == null) {
      return;
    }
    sequence.releaseUnattributed();
    wallClockNs = Math.max(wallClockNs, sequence.latestWallClockNs());
    if (sequence.hasEnded()) {

      sequences.remove(id);
    } else if (sequences.size() > PLAUSIBLE_OPEN_PARTS) {
      throw new IOException("too many recordings are open at once");
    }
  }

  @Override
  public void close() throws IOException {
    chunks.close();
  }
}
