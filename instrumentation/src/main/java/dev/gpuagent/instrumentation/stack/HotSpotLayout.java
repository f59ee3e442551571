package dev.gpuagent.instrumentation.stack;

import static dev.gpuagent.instrumentation.host.NativeMemory.getInt;
import static dev.gpuagent.instrumentation.host.NativeMemory.getLong;

import com.sun.jna.NativeLibrary;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/** What stack_hash.c must know of this JVM, from the tables that HotSpot exports for debuggers. */
final class HotSpotLayout {
  private static final Set<String> TYPES =
      Set.of(
          ("JavaThread JavaFrameAnchor JavaCallWrapper StubRoutines AbstractInterpreter StubQueue CodeCache CodeHeap"
                  + " GrowableArrayBase GrowableArray<int> VirtualSpace HeapBlock CodeBlob CompiledMethod nmethod Method"
                  + " ConstMethod ConstantPool InstanceKlass Symbol")
              .split(" ", -1));

  private final NativeLibrary jvm = NativeLibrary.getProcess();

  /** A field's offset, a static field's address, or a type's size. */
  private final Map<String, Long> known = new HashMap<>();

  /** Throws UnsatisfiedLinkError if the JVM does not export the tables. */
  HotSpotLayout() {
    long field = global("gHotSpotVMStructEntryFieldNameOffset");
    long isStatic = global("gHotSpotVMStructEntryIsStaticOffset");
    long address = global("gHotSpotVMStructEntryAddressOffset");
    long offset = global("gHotSpotVMStructEntryOffsetOffset");
    forEach(
        "gHotSpotVMStruct",
        (type, entry) ->
            known.put(
                type + "::" + NativeLibraries.text(getLong(entry + field)),
                getLong(entry + (getInt(entry + isStatic) != 0 ? address : offset))));
    long size = global("gHotSpotVMTypeEntrySizeOffset");
    forEach("gHotSpotVMType", (type, entry) -> known.put(type, getLong(entry + size)));
  }

  /**
   * The members of struct layout. Throws NoSuchElementException if one is not exported.
   *
   * @param thread the address of the calling thread's JavaThread
   */
  long[] members(long thread) {
    long interpreter = getLong(of("AbstractInterpreter::_code"));
    long interpreterStart = getLong(interpreter + of("StubQueue::_stub_buffer"));
    long heaps = getLong(of("CodeCache::_heaps"));
    boolean offsets = known.containsKey("nmethod::_deopt_handler_offset");
    return new long[] {
      thread,
      of("JavaThread::_anchor"),
      of("JavaFrameAnchor::_last_Java_sp"),
      of("JavaFrameAnchor::_last_Java_pc"),
      of("JavaFrameAnchor::_last_Java_fp"),
      of("JavaCallWrapper::_anchor"),
      getLong(of("StubRoutines::_call_stub_return_address")),
      interpreterStart,
      interpreterStart + getInt(interpreter + of("StubQueue::_buffer_limit")),
      getInt(heaps + of("GrowableArrayBase::_len")),
      getLong(heaps + of("GrowableArray<int>::_data")),
      of("CodeHeap::_memory"),
      of("CodeHeap::_segmap"),
      of("CodeHeap::_log2_segment_size"),
      of("VirtualSpace::_low"),
      of("VirtualSpace::_high"),
      of("HeapBlock"),
      of("CodeBlob::_name"),
      of("CodeBlob::_frame_size"),
      of("nmethod::_compile_id"),
      of("nmethod::_orig_pc_offset"),
      of(offsets ? "nmethod::_deopt_handler_offset" : "CompiledMethod::_deopt_handler_begin"),
      of(offsets ? "nmethod::_deopt_mh_handler_offset" : "CompiledMethod::_deopt_mh_handler_begin"),
      offsets ? 1 : 0,
      of(offsets ? "nmethod::_method" : "CompiledMethod::_method"),
      of("Method::_constMethod"),
      of("ConstMethod::_constants"),
      of("ConstMethod::_method_idnum"),
      of("ConstMethod::_name_index"),
      of("ConstantPool::_pool_holder"),
      of("ConstantPool"),
      of("InstanceKlass::_methods_jmethod_ids"),
      of("Symbol::_length"),
      of("Symbol::_body")
    };
  }

  private long of(String name) {
    Long value = known.get(name);
    if (value == null) {
      throw new NoSuchElementException("this JVM does not export " + name);
    }
    return value;
  }

  private void forEach(String table, ObjLongConsumer<String> action) {
    long name = global(table + "EntryTypeNameOffset");
    long stride = global(table + "EntryArrayStride");
    for (long entry = global(table + "s"); getLong(entry + name) != 0; entry += stride) {
      String type = NativeLibraries.text(getLong(entry + name));
      if (TYPES.contains(type)) {
        action.accept(type, entry);
      }
    }
  }

  private long global(String symbol) {
    return jvm.getGlobalVariableAddress(symbol).getLong(0);
  }
}
