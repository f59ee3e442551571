package dev.gpuagent.trace.merge;

import dev.gpuagent.trace.perfetto.ChunkWriter;
import java.io.IOException;

/** Ends a merged trace's chunks so that it can be read side by side with other traces. */
final class Chunking {
  private static final long MAX_SPAN_NS = 1_000_000_000;

  private final ChunkWriter chunks;
  private int openParts;
  private long chunkStartNs;

  Chunking(ChunkWriter chunks) {
    this.chunks = chunks;
  }

  /** A reader can start only at a chunk before which all parts have ended. */
  void partBegins(long timeNs) throws IOException {
    if (openParts++ == 0) {
      startChunk(timeNs);
    }
    eventComes(timeNs);
  }

  /** Readers take turns by the chunk, so a long one would run ahead of the other traces. */
  void eventComes(long timeNs) throws IOException {
    if (timeNs > chunkStartNs + MAX_SPAN_NS) {
      startChunk(timeNs);
    }
  }

  void partEnded() {
    openParts--;
  }

  private void startChunk(long timeNs) throws IOException {
    chunks.flush();
    chunkStartNs = timeNs;
  }
}
