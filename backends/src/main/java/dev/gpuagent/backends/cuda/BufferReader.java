package dev.gpuagent.backends.cuda;

import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.NativeMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Steps through a native buffer with CUPTI's own function, which knows every record's size. */
final class BufferReader {
  private final ByteBuffer cursor = NativeMemory.buffer(Long.BYTES);
  private final long cursorAddress = NativeMemory.addressOf(cursor);
  private final Demangler demangler = new Demangler();
  private final @Nullable BufferDump dump;

  BufferReader(@Nullable BufferDump dump) {
    this.dump = dump;
  }

  /** False if CUPTI could not step to the buffer's end. */
  boolean read(Shim.Filled buffer, Consumer<Activity> out) {
    if (buffer.used() == 0) {
      return true;
    }
    ByteBuffer bytes = new Pointer(buffer.records()).getByteBuffer(0, buffer.used());
    // An address may name another kernel once its module is unloaded, so none outlives the buffer.
    Map<Long, String> names = new HashMap<>();
    Decoder decoder =
        new Decoder(
            bytes,
            address ->
                names.computeIfAbsent(address, at -> demangler.demangle(NativeLibraries.text(at))));
    List<Integer> offsets = new ArrayList<>();
    cursor.putLong(0, 0);
    int result;
    while ((result =
            Cupti.cuptiActivityGetNextRecord(buffer.records(), buffer.used(), cursorAddress))
        == Cupti.SUCCESS) {
      int offset = (int) (cursor.getLong(0) - buffer.records());
      Activity activity = decoder.decode(offset);
      if (activity != null) {
        out.accept(activity);
      }
      if (dump != null) {
        offsets.add(offset);
      }
    }
    if (dump != null) {
      dump.append(bytes, offsets, names);
    }
    return result == Cupti.END_OF_BUFFER;
  }
}
