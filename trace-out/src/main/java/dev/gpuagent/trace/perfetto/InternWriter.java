package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Work;
import dev.gpuagent.trace.proto.Perfetto.Argument;
import dev.gpuagent.trace.proto.Perfetto.Callstack;
import dev.gpuagent.trace.proto.Perfetto.Context;
import dev.gpuagent.trace.proto.Perfetto.InternedData;
import dev.gpuagent.trace.proto.Perfetto.InternedText;
import dev.gpuagent.trace.proto.Perfetto.Mapping;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Specification;
import dev.gpuagent.trace.proto.Perfetto.StackFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    CATEGORY(InternedData.CATEGORIES_FIELD_NUMBER),
    EVENT(InternedData.EVENT_NAMES_FIELD_NUMBER),
    ANNOTATION(InternedData.ANNOTATION_NAMES_FIELD_NUMBER),
    ARGUMENT(InternedData.ARGUMENT_NAMES_FIELD_NUMBER),
    VALUE(InternedData.STRING_VALUES_FIELD_NUMBER),
    FUNCTION(InternedData.FUNCTION_NAMES_FIELD_NUMBER),
    SOURCE(InternedData.SOURCE_PATHS_FIELD_NUMBER),
    MAPPING(InternedData.MAPPING_PATHS_FIELD_NUMBER);

    private final int field;

    Table(int field) {
      this.field = field;
    }
  }

  /** A call path's id, and its call site. */
  record Stack(long id, @Nullable String site) {}

  private final ProcessInfo process;
  private Proto fresh = new Proto();
  private final Map<Object, Long> ids = new HashMap<>();
  private final Map<CallPath, Stack> stacks = new HashMap<>();
  private long lastId = CONTEXT_IDS;
  private long textBytes;

  InternWriter(ProcessInfo process) {
    this.process = process;
  }

  long id(Table table, String text) {
    boolean hasKernels = table == Table.EVENT || table == Table.VALUE;
    return intern(
        Map.entry(table, text),
        table.field,
        () ->
            new Proto()
                .bytes(
                    InternedText.TEXT_FIELD_NUMBER,
                    hasKernels ? Names.longText(text) : Names.text(text)));
  }

  Proto argument(Attribute attribute) {
    Proto argument =
        new Proto().number(Argument.NAME_IID_FIELD_NUMBER, id(Table.ARGUMENT, attribute.name()));
    return attribute.text() == null
        ? argument.number(Argument.INT_VALUE_FIELD_NUMBER, attribute.number())
        : argument.number(Argument.STRING_IID_FIELD_NUMBER, id(Table.VALUE, attribute.text()));
  }

  Stack stack(CallPath path) {
    return stacks.computeIfAbsent(path, this::newStack);
  }

  long context(String api) {
    int known =
        api.equalsIgnoreCase("CUDA")
            ? Context.Api.CUDA_VALUE
            : api.equalsIgnoreCase("OpenCL")
                ? Context.Api.OPENCL_VALUE
                : Context.Api.UNDEFINED_VALUE;
    long id = known == Context.Api.UNDEFINED_VALUE ? CONTEXT_IDS - 1 : known;
    if (ids.putIfAbsent(id, id) == null) {
      Proto context = new Proto().number(Context.PID_FIELD_NUMBER, process.pid());
      define(
          InternedData.CONTEXTS_FIELD_NUMBER, id, context.number(Context.API_FIELD_NUMBER, known));
    }
    return id;
  }

  long queue(int gpu, String name) {
    long id = QUEUE_BIT | (Names.id(process.key(), gpu + " " + name) & (QUEUE_BIT - 1));
    if (ids.putIfAbsent(id, id) == null) {
      define(
          InternedData.SPECIFICATIONS_FIELD_NUMBER,
          id,
          new Proto().text(Specification.NAME_FIELD_NUMBER, name));
    }
    return id;
  }

  /** What older Perfetto versions name a slice after. */
  long stage(Work work) {
    return intern(
        Map.entry(work.kind(), work.name()),
        InternedData.SPECIFICATIONS_FIELD_NUMBER,
        () -> {
          Proto stage =
              new Proto().bytes(Specification.NAME_FIELD_NUMBER, Names.longText(work.name()));
          stage.text(Specification.DESCRIPTION_FIELD_NUMBER, work.kind().label());
          return work.kind() == OperationKind.KERNEL
              ? stage.number(
                  Specification.CATEGORY_FIELD_NUMBER, Specification.Category.COMPUTE_VALUE)
              : stage;
        });
  }

  /** Launches of equal keys share one description. */
  long kernel(List<?> key, Supplier<Proto> description) {
    return intern(key, InternedData.KERNELS_FIELD_NUMBER, description);
  }

  void moveFreshInto(Proto packet) {
    if (fresh.size > 0) {
      packet.message(Packet.INTERNED_DATA_FIELD_NUMBER, fresh);
      textBytes += fresh.size;
      fresh = new Proto();
    }
  }

  long heapBytes() {
    return textBytes + (long) ENTRY_BYTES * ids.size();
  }

  void clear() {
    fresh.clear();
    ids.clear();
    stacks.clear();
    textBytes = 0;
  }

  private Stack newStack(CallPath path) {
    Proto stack = new Proto();
    for (int i = path.frames().size() - 1; i >= 0; i--) {
      Frame frame = path.frames().get(i);
      stack.number(
          Callstack.FRAME_IIDS_FIELD_NUMBER,
          intern(frame, InternedData.FRAMES_FIELD_NUMBER, () -> describe(frame)));
    }
    long id = intern(path, InternedData.CALLSTACKS_FIELD_NUMBER, () -> stack);
    return new Stack(id, Objects.toString(process.rules().callSite(path), null));
  }

  private Proto describe(Frame frame) {
    long origin = id(Table.MAPPING, frame.origin().label());
    long mapping =
        intern(
            frame.origin(),
            InternedData.MAPPINGS_FIELD_NUMBER,
            () -> new Proto().number(Mapping.PATH_IID_FIELD_NUMBER, origin));
    Proto entry = new Proto().number(StackFrame.MAPPING_IID_FIELD_NUMBER, mapping);
    entry.number(StackFrame.FUNCTION_IID_FIELD_NUMBER, id(Table.FUNCTION, frame.function()));
    // Perfetto merges frames of one method, whatever their lines, unless their addresses differ.
    entry
        .number(StackFrame.LINE_FIELD_NUMBER, frame.line())
        .number(StackFrame.REL_PC_FIELD_NUMBER, frame.line());
    return frame.file() == null
        ? entry
        : entry.number(StackFrame.SOURCE_IID_FIELD_NUMBER, id(Table.SOURCE, frame.file()));
  }

  private long intern(Object key, int field, Supplier<Proto> entry) {
    Long id = ids.get(key);
    if (id == null) {
      id = ++lastId;
      ids.put(key, id);
      define(field, id, entry.get());
    }
    return id;
  }

  /** Every kind of entry has its id in the same field. */
  private void define(int field, long id, Proto entry) {
    fresh.message(field, entry.number(InternedText.IID_FIELD_NUMBER, id));
  }
}
