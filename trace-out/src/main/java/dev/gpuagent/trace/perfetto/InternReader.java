package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.trace.proto.Perfetto.Callstack;
import dev.gpuagent.trace.proto.Perfetto.Context;
import dev.gpuagent.trace.proto.Perfetto.InternedData;
import dev.gpuagent.trace.proto.Perfetto.InternedText;
import dev.gpuagent.trace.proto.Perfetto.Mapping;
import dev.gpuagent.trace.proto.Perfetto.Specification;
import dev.gpuagent.trace.proto.Perfetto.StackFrame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The interned data of one sequence. Our ids are unique across all of Perfetto's tables. */
final class InternReader {
  // Well above what the writer of any released format keeps.
  static final int MAX_BYTES = 16 << 20;
  private static final int ENTRY_BYTES = 80;

  private final Map<Long, Object> entries = new HashMap<>();
  private long bytes;

  /** A queue's name, or an operation's name and kind. */
  record Label(String name, OperationKind kind) {}

  void read(InternedData data) throws IOException {
    bytes += data.getSerializedSize();
    if (bytes > MAX_BYTES) {
      throw new IOException("too much is interned");
    }
    for (List<InternedText> table :
        List.of(
            data.getCategoriesList(),
            data.getEventNamesList(),
            data.getAnnotationNamesList(),
            data.getArgumentNamesList(),
            data.getStringValuesList(),
            data.getFunctionNamesList(),
            data.getSourcePathsList(),
            data.getMappingPathsList())) {
      for (InternedText entry : table) {
        put(entry.getIid(), entry.getText().toStringUtf8());
      }
    }
    readStacks(data);
    for (Context entry : data.getContextsList()) {
      put(entry.getIid(), entry.getApi());
    }
    for (Specification entry : data.getSpecificationsList()) {
      OperationKind kind = Names.parse(entry.getDescription().toStringUtf8(), OperationKind.OTHER);
      put(entry.getIid(), new Label(entry.getName().toStringUtf8(), kind));
    }
  }

  String text(long id) throws IOException {
    return get(id, String.class);
  }

  /** No text has the id 0. */
  Attribute attribute(String name, long textId, long number) throws IOException {
    return textId == 0 ? Attribute.of(name, number) : Attribute.of(name, text(textId));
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
    if (entries.size() > MAX_BYTES / ENTRY_BYTES) {
      throw new IOException("too much is interned");
    }
    entries.put(id, value);
  }

  void clear() {
    entries.clear();
    bytes = 0;
  }

  private void readStacks(InternedData data) throws IOException {
    for (Mapping entry : data.getMappingsList()) {
      put(entry.getIid(), Names.parse(text(entry.getPathIid()), Frame.Origin.LIBRARY));
    }
    for (StackFrame entry : data.getFramesList()) {
      String file = entry.hasSourceIid() ? text(entry.getSourceIid()) : null;
      Frame.Origin origin = get(entry.getMappingIid(), Frame.Origin.class);
      put(entry.getIid(), new Frame(text(entry.getFunctionIid()), file, entry.getLine(), origin));
    }
    for (Callstack entry : data.getCallstacksList()) {
      List<Frame> frames = new ArrayList<>();
      for (int i = entry.getFrameIidsCount() - 1; i >= 0; i--) {
        frames.add(get(entry.getFrameIids(i), Frame.class));
      }
      put(entry.getIid(), new CallPath(frames));
    }
  }
}
