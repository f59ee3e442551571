package dev.gpuagent.agent.output;

import dev.gpuagent.analysis.History;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.Relocation;
import dev.gpuagent.trace.perfetto.TraceException;
import dev.gpuagent.trace.perfetto.TraceReader;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a recording's oldest files back, a chunk at a time, and makes one small file of their
 * totals. After a fault it cannot go on, but the files are as they were.
 */
final class Fold implements Closeable {
  private static final int LEAST_TABLE_BYTES = 16 << 10;

  /** Totals take about so many times more heap than disk. */
  private static final int HEAP_PER_DISK = 8;

  private final long key;
  private final Deque<KeptFiles.Part> unread;
  private final int maxFileBytes;
  private final long fitBytes;
  private long tableBytes;
  private @Nullable TraceReader reader;
  private @Nullable History history;
  private int lastPart = -1;
  private byte @Nullable [] content;

  Fold(long key, List<KeptFiles.Part> parts, long maxHeapBytes, int maxFileBytes) {
    this.key = key;
    unread = new ArrayDeque<>(parts);
    this.maxFileBytes = maxFileBytes;
    fitBytes = maxHeapBytes / 8 * 3;
    tableBytes = Math.min(maxHeapBytes - fitBytes, (long) HEAP_PER_DISK * maxFileBytes);
  }

  /** Does some milliseconds of reading. False once there is no more to do. */
  boolean step() throws IOException {
    if (unread.isEmpty()) {
      return false;
    }
    KeptFiles.Part part = unread.element();
    try {
      // One that an earlier fold could not delete is in the totals already.
      if ((reader != null || part.number > lastPart) && readChunk(part)) {
        return true;
      }
    } catch (TraceException | UncheckedIOException unreadable) {
      if (history == null) {
        unread.clear();
        close();
        return false;
      }
      history.accept(
          new Loss(
              0, Loss.Kind.FAULT, "a file was deleted or damaged before its totals were kept", 1));
      history.end(false);
    }
    close();
    lastPart = Math.max(lastPart, part.number);
    unread.remove();
    return true;
  }

  /** The file that stands for all of them. Null if the first was no trace of this recording. */
  byte @Nullable [] content() throws IOException {
    while (history != null) {
      content = encode(history);
      history = null;
      tableBytes /= 2;
      if (content.length > maxFileBytes && tableBytes >= LEAST_TABLE_BYTES) {
        TraceReader.read(content, header -> history = new History(header, tableBytes, fitBytes));
      }
    }
    return content;
  }

  private boolean readChunk(KeptFiles.Part part) throws IOException {
    if (reader == null) {
      if (!Files.isRegularFile(part.target, LinkOption.NOFOLLOW_LINKS)) {
        throw new TraceException(part.target, "is gone");
      }
      // That it cannot be opened just now, as for want of a descriptor, says nothing of the file.
      try {
        reader = new TraceReader(part.target, header -> begin(part, header));
      } catch (TraceException e) {
        throw part.target.toFile().length() > 0 ? new IOException(e.getMessage(), e) : e;
      }
    }
    return reader.readChunk();
  }

  private PartSink begin(KeptFiles.Part part, ProcessInfo header) {
    if (header.key() != key || header.part() != part.number) {
      throw new UncheckedIOException(new TraceException(part.target, "holds another recording"));
    }
    lastPart = header.lastPart();
    history = history == null ? new History(header, tableBytes, fitBytes) : history;
    return history;
  }

  private byte[] encode(History totals) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ChunkWriter chunks = new ChunkWriter(bytes)) {
      TraceWriter writer = new TraceWriter(chunks, totals.header(lastPart), Relocation.AS_RECORDED);
      EventSink sink =
          event -> {
            try {
              writer.write(event);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      totals.emitTotals(sink);
      // A reader lets other processes of the host catch up between chunks. Else these readings
      // would make all their earlier ones look late.
      chunks.flush();
      totals.emitReadings(sink);
      writer.end(totals.isComplete());
    }
    return bytes.toByteArray();
  }

  @Override
  public void close() throws IOException {
    TraceReader open = reader;
    reader = null;
    if (open != null) {
      open.close();
    }
  }
}
