package dev.gpuagent.trace.perfetto;

import dev.gpuagent.trace.model.Api;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Frame;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.perfetto.Proto.Interned;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives ids to repeated strings and stacks, and gathers the new ones for the next packet. */
final class InternWriter {
  private final MessageOut fresh = new MessageOut();
  private final MessageOut entry = new MessageOut();
  private final List<Map<?, Long>> tables = new ArrayList<>();

  final Strings categories = new Strings(Interned.CATEGORIES);
  final Strings eventNames = new Strings(Interned.EVENT_NAMES);
  final Strings annotationNames = new Strings(Interned.ANNOTATION_NAMES);
  final Strings argNames = new Strings(Interned.ARG_NAMES);
  final Strings values = new Strings(Interned.STRING_VALUES);
  private final Strings functions = new Strings(Interned.FUNCTION_NAMES);
  private final Strings sources = new Strings(Interned.SOURCE_PATHS);
  private final Strings mappingPaths = new Strings(Interned.MAPPING_PATHS);
  private final Map<Frame.Origin, Long> mappings = table();
  private final Map<Frame, Long> frames = table();
  private final Map<CallPath, Long> callstacks = table();
  private final Map<Api, Long> contexts = table();
  private final Map<Specification, Long> specifications = table();

  private long lastId;
  private long lastIdWhenCleared;
  private long bytes;
  private boolean hasFresh;

  private record Specification(String name, @Nullable OperationKind kind) {}

  /** One of Perfetto's tables of strings. */
  final class Strings {
    private final int field;
    private final Map<String, Long> ids = table();

    private Strings(int field) {
      this.field = field;
    }

    long id(String text) throws IOException {
      Long id = ids.get(text);
      return id != null ? id : define(ids, text, field, entry.text(Proto.TEXT, text));
    }
  }

  long callstack(CallPath path) throws IOException {
    Long id = callstacks.get(path);
    if (id != null) {
      return id;
    }
    MessageOut callstack = new MessageOut();
    for (int i = path.frames().size() - 1; i >= 0; i--) {
      callstack.number(Interned.CALLSTACK_FRAMES, frame(path.frames().get(i)));
    }
    return define(callstacks, path, Interned.CALLSTACKS, callstack);
  }

  long context(Api api, int pid) throws IOException {
    Long id = contexts.get(api);
    if (id != null) {
      return id;
    }
    entry.number(Interned.CONTEXT_PID, pid);
    entry.number(Interned.CONTEXT_API, api == Api.CUDA ? Interned.API_CUDA : Interned.API_OPENCL);
    return define(contexts, api, Interned.CONTEXTS, entry);
  }

  /** Names a queue, or with a kind, a stage: what older Perfetto versions name a slice after. */
  long specification(String name, @Nullable OperationKind kind) throws IOException {
    Specification key = new Specification(name, kind);
    Long id = specifications.get(key);
    if (id != null) {
      return id;
    }
    entry.text(Proto.TEXT, name);
    entry.text(Interned.SPECIFICATION_DESCRIPTION, kind == null ? null : kind.label());
    if (kind == OperationKind.KERNEL) {
      entry.number(Interned.SPECIFICATION_CATEGORY, Interned.CATEGORY_COMPUTE);
    }
    return define(specifications, key, Interned.SPECIFICATIONS, entry);
  }

  void moveFreshTo(MessageOut packet) throws IOException {
    if (hasFresh) {
      bytes += fresh.size();
      packet.message(Proto.Packet.INTERNED_DATA, fresh);
      hasFresh = false;
    }
  }

  long size() {
    return lastId - lastIdWhenCleared;
  }

  long bytes() {
    return bytes;
  }

  void clear() {
    bytes = 0;
    tables.forEach(Map::clear);
    lastIdWhenCleared = lastId;
  }

  private long frame(Frame frame) throws IOException {
    Long id = frames.get(frame);
    if (id != null) {
      return id;
    }
    long function = functions.id(frame.function());
    long mapping = mapping(frame.origin());
    if (frame.file() != null) {
      long source = sources.id(frame.file());
      entry.number(Interned.FRAME_SOURCE, source);
    }
    entry.number(Interned.FRAME_FUNCTION, function).number(Interned.FRAME_MAPPING, mapping);
    // Perfetto merges frames of one method, whatever their lines, unless their addresses differ.
    entry.number(Interned.FRAME_REL_PC, frame.line()).number(Interned.FRAME_LINE, frame.line());
    return define(frames, frame, Interned.FRAMES, entry);
  }

  private long mapping(Frame.Origin origin) throws IOException {
    Long id = mappings.get(origin);
    if (id != null) {
      return id;
    }
    long path = mappingPaths.id(Names.of(origin));
    return define(mappings, origin, Interned.MAPPINGS, entry.number(Interned.MAPPING_PATH, path));
  }

  private <K> long define(Map<K, Long> table, K key, int field, MessageOut definition)
      throws IOException {
    fresh.message(field, definition.number(Proto.IID, ++lastId));
    hasFresh = true;
    table.put(key, lastId);
    return lastId;
  }

  private <K> Map<K, Long> table() {
    Map<K, Long> table = new HashMap<>();
    tables.add(table);
    return table;
  }
}
