package dev.gpuagent.trace.perfetto;

import static dev.gpuagent.trace.perfetto.Names.longText;
import static dev.gpuagent.trace.perfetto.Names.text;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Work;
import dev.gpuagent.trace.proto.Perfetto.Callstack;
import dev.gpuagent.trace.proto.Perfetto.ComputeKernel;
import dev.gpuagent.trace.proto.Perfetto.Context;
import dev.gpuagent.trace.proto.Perfetto.InternedData;
import dev.gpuagent.trace.proto.Perfetto.InternedText;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Specification;
import dev.gpuagent.trace.proto.Perfetto.StackFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives ids to repeated strings and stacks, and gathers the new ones for the next packet. */
final class InternWriter {
  private static final int ENTRY_BYTES = 100;

  // Perfetto tells queues and contexts apart by their ids, so those must not come from the counter.
  // Contexts lie below its range, and queues above.
  private static final long CONTEXT_IDS = 256;
  private static final long QUEUE_BIT = 1L << 48;

  /** Perfetto's tables of strings. */
  enum Table {
    CATEGORY,
    EVENT,
    ANNOTATION,
    ARGUMENT,
    VALUE,
    FUNCTION,
    SOURCE,
    MAPPING
  }

  /** A call path's id, and its call site. */
  record Stack(long id, @Nullable String site) {}

  private final ProcessInfo process;
  private final InternedData.Builder fresh = InternedData.newBuilder();
  private final Map<Object, Long> ids = new HashMap<>();
  private final Map<CallPath, Stack> stacks = new HashMap<>();
  private long lastId = CONTEXT_IDS;
  private boolean anyFresh;
  private long textBytes;

  InternWriter(ProcessInfo process) {
    this.process = process;
  }

  long id(Table table, String text) {
    boolean hasKernels = table == Table.EVENT || table == Table.VALUE;
    return intern(
        Map.entry(table, text),
        id ->
            define(
                table,
                InternedText.newBuilder()
                    .setIid(id)
                    .setText(hasKernels ? longText(text) : text(text))));
  }

  Stack stack(CallPath path) {
    return stacks.computeIfAbsent(path, this::newStack);
  }

  long context(String api) {
    Context.Api known = Names.parse(api, Context.Api.UNDEFINED);
    long id = known == Context.Api.UNDEFINED ? CONTEXT_IDS - 1 : known.getNumber();
    if (isNew(known, id)) {
      fresh.addContextsBuilder().setIid(id).setPid(process.pid()).setApi(known);
    }
    return id;
  }

  long queue(int gpu, String name) {
    long id = QUEUE_BIT | (Names.id(process.key(), gpu + " " + name) & (QUEUE_BIT - 1));
    if (isNew(id, id)) {
      fresh.addSpecificationsBuilder().setIid(id).setName(text(name));
    }
    return id;
  }

  /** What older Perfetto versions name a slice after. */
  long stage(Work work) {
    return intern(
        Map.entry(work.kind(), work.name()),
        id -> {
          Specification.Builder stage = fresh.addSpecificationsBuilder().setIid(id);
          stage.setName(longText(work.name()));
          stage.setDescription(text(work.kind().label()));
          if (work.kind() == OperationKind.KERNEL) {
            stage.setCategory(Specification.Category.COMPUTE);
          }
        });
  }

  /** Launches of equal keys share one description. */
  long kernel(List<?> key, Supplier<ComputeKernel.Builder> description) {
    return intern(key, id -> fresh.addKernels(description.get().setIid(id)));
  }

  void moveFreshInto(Packet.Builder packet) {
    if (anyFresh) {
      InternedData data = fresh.build();
      packet.setInternedData(data);
      textBytes += data.getSerializedSize();
      fresh.clear();
      anyFresh = false;
    }
  }

  long heapBytes() {
    return textBytes + (long) ENTRY_BYTES * ids.size();
  }

  void clear() {
    fresh.clear();
    anyFresh = false;
    ids.clear();
    stacks.clear();
    textBytes = 0;
  }

  private Stack newStack(CallPath path) {
    Callstack.Builder stack = Callstack.newBuilder();
    for (int i = path.frames().size() - 1; i >= 0; i--) {
      Frame frame = path.frames().get(i);
      stack.addFrameIids(intern(frame, id -> define(id, frame)));
    }
    long id = intern(path, own -> fresh.addCallstacks(stack.setIid(own)));
    return new Stack(id, Objects.toString(process.rules().callSite(path), null));
  }

  private void define(long id, Frame frame) {
    long origin = id(Table.MAPPING, frame.origin().label());
    long mapping =
        intern(frame.origin(), own -> fresh.addMappingsBuilder().setIid(own).setPathIid(origin));
    StackFrame.Builder entry = fresh.addFramesBuilder().setIid(id).setMappingIid(mapping);
    entry.setFunctionIid(id(Table.FUNCTION, frame.function()));
    // Perfetto merges frames of one method, whatever their lines, unless their addresses differ.
    entry.setLine(frame.line()).setRelPc(frame.line());
    if (frame.file() != null) {
      entry.setSourceIid(id(Table.SOURCE, frame.file()));
    }
  }

  private void define(Table table, InternedText.Builder text) {
    switch (table) {
      case CATEGORY -> fresh.addCategories(text);
      case EVENT -> fresh.addEventNames(text);
      case ANNOTATION -> fresh.addAnnotationNames(text);
      case ARGUMENT -> fresh.addArgumentNames(text);
      case VALUE -> fresh.addStringValues(text);
      case FUNCTION -> fresh.addFunctionNames(text);
      case SOURCE -> fresh.addSourcePaths(text);
      case MAPPING -> fresh.addMappingPaths(text);
    }
  }

  private long intern(Object key, LongConsumer define) {
    Long id = ids.get(key);
    if (id == null) {
      id = ++lastId;
      ids.put(key, id);
      define.accept(id);
      anyFresh = true;
    }
    return id;
  }

  private boolean isNew(Object key, long id) {
    boolean isNew = ids.putIfAbsent(key, id) == null;
    anyFresh |= isNew;
    return isNew;
  }
}
