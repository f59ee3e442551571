package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The chunks of a file from one offset to another, which can be read without the rest.
 *
 * @param first the process of its first part
 * @param to may lie past the end of the file, which can still be growing
 */
record Section(Path file, ProcessInfo first, long from, long to, long size) {
  static final PartSink NOWHERE =
      new PartSink() {
        @Override
        public void accept(Event event) {}

        @Override
        public void end(boolean complete) {}
      };

  static Section whole(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new TraceException(file, "is not a regular file");
    }
    List<ProcessInfo> headers = new ArrayList<>();
    try (TraceReader reader = new TraceReader(file, collectingInto(headers))) {
      reader.readChunk();
    }
    return new Section(file, headers.get(0), 0, Long.MAX_VALUE, Files.size(file));
  }

  TraceReader open(PartSinks sinks) throws TraceException {
    return new TraceReader(file, TraceBytes.open(file, from), from, to, sinks);
  }

  /**
   * Splits a merged trace wherever no part is open, so that other traces of the same hosts can be
   * read in their turn. Out of turn, a shared sensor's readings would be refused as too old.
   */
  List<Section> split() throws IOException {
    if (first.mergeShiftNs() == null) {
      return List.of(this);
    }
    List<Section> pieces = new ArrayList<>();
    List<ProcessInfo> headers = new ArrayList<>();
    long start = from;
    try (TraceReader reader = open(collectingInto(headers))) {
      for (boolean more = true; more; ) {
        more = reader.readChunk();
        if (!headers.isEmpty() && !(more && reader.hasOpenParts())) {
          pieces.add(
              new Section(file, headers.get(0), start, reader.offset(), reader.offset() - start));
          start = reader.offset();
          headers.clear();
        }
      }
    }
    return pieces;
  }

  private static PartSinks collectingInto(List<ProcessInfo> headers) {
    return process -> {
      headers.add(process);
      return NOWHERE;
    };
  }
}
