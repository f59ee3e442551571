package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.trace.model.Api;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Frame;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.perfetto.Proto.Interned;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The interned data of one sequence. Our ids are unique across all of Perfetto's tables. */
final class InternReader {
  private static final Map<String, Frame.Origin> ORIGINS = Names.index(Frame.Origin.class);
  private static final Map<String, OperationKind> KINDS = Names.index(OperationKind.class);
  private static final int[] STRING_TABLES = {
    Interned.CATEGORIES, Interned.EVENT_NAMES, Interned.ANNOTATION_NAMES, Interned.ARG_NAMES,
    Interned.STRING_VALUES, Interned.FUNCTION_NAMES, Interned.SOURCE_PATHS, Interned.MAPPING_PATHS
  };

  private final Map<Long, Object> entries = new HashMap<>();
  private long bytes;

  /** A queue's name, or an operation's name and kind. */
  record Specification(String name, OperationKind kind) {}

  void read(MessageIn data) throws IOException {
    bytes += data.size;
    if (bytes > 4 * SequenceWriter.MAX_INTERNED_BYTES) {
      throw new IOException("too much is interned");
    }
    for (int table : STRING_TABLES) {
      for (MessageIn entry : data.messages(table)) {
        define(entry, entry.textOrEmpty(Proto.TEXT));
      }
    }
    for (MessageIn entry : data.messages(Interned.MAPPINGS)) {
      define(
          entry,
          ORIGINS.getOrDefault(text(entry.number(Interned.MAPPING_PATH)), Frame.Origin.LIBRARY));
    }
    for (MessageIn entry : data.messages(Interned.FRAMES)) {
      define(
          entry,
          new Frame(
              text(entry.number(Interned.FRAME_FUNCTION)),
              entry.has(Interned.FRAME_SOURCE) ? text(entry.number(Interned.FRAME_SOURCE)) : null,
              (int) entry.number(Interned.FRAME_LINE),
              get(entry.number(Interned.FRAME_MAPPING), Frame.Origin.class)));
    }
    for (MessageIn entry : data.messages(Interned.CALLSTACKS)) {
      List<Frame> frames = new ArrayList<>();
      for (long id : entry.numbers(Interned.CALLSTACK_FRAMES)) {
        frames.add(get(id, Frame.class));
      }
      Collections.reverse(frames);
      define(entry, new CallPath(frames));
    }
    for (MessageIn entry : data.messages(Interned.CONTEXTS)) {
      define(
          entry, entry.number(Interned.CONTEXT_API) == Interned.API_CUDA ? Api.CUDA : Api.OPENCL);
    }
    for (MessageIn entry : data.messages(Interned.SPECIFICATIONS)) {
      String kind = entry.textOrEmpty(Interned.SPECIFICATION_DESCRIPTION);
      define(
          entry,
          new Specification(
              entry.textOrEmpty(Proto.TEXT), KINDS.getOrDefault(kind, OperationKind.OTHER)));
    }
  }

  String text(long id) throws IOException {
    return get(id, String.class);
  }

  <T> T get(long id, Class<T> type) throws IOException {
    Object entry = entries.get(id);
    if (!type.isInstance(entry)) {
      throw new IOException("id " + id + " is used but not defined");
    }
    return type.cast(requireNonNull(entry));
  }

  /** Tracks share the table: their ids are random, or a random number plus a thread's id. */
  void put(long id, Object value) throws IOException {
    if (entries.size() > 4 * SequenceWriter.MAX_ENTRIES) {
      throw new IOException("too much is interned");
    }
    entries.put(id, value);
  }

  void clear() {
    entries.clear();
    bytes = 0;
  }

  private void define(MessageIn entry, Object value) throws IOException {
    put(entry.number(Proto.IID), value);
  }
}
