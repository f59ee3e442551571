package dev.gpuagent.backends.cuda;

import static dev.gpuagent.instrumentation.host.NativeLibraries.address;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.recorder.Budget;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The Java side of shim.c, which holds CUPTI's buffers until one recording reads them. */
final class CuptiBuffers implements CuptiSource {
  /**
   * Small, because one unfinished kernel holds back every record in its buffer. The odd size tells
   * it from another client's.
   */
  static final int BUFFER_BYTES = 64 * 1024 - 104;

  // The trailer that follows each buffer.
  private static final int NEXT = 0;
  private static final int SEQUENCE = 8;
  private static final int USED = 16;

  /** The oldest of the buffers that were taken and are not yet released, or 0. */
  private static long taken;

  final CuptiProcess cupti;

  /** From when CUPTI's records are this recording's, which may precede cuInit. */
  final long startNs = System.nanoTime();

  final long requestedBefore;

  private final ByteBuffer crowded =
      new Pointer(gpuagent_crowded_flag()).getByteBuffer(0, Integer.BYTES);
  private final ByteBuffer cursor = NativeMemory.buffer(Long.BYTES);
  private final long cursorAddress = NativeMemory.addressOf(cursor);
  private final Demangler demangler;
  private final @Nullable BufferDump dump = BufferDump.ifAsked();

  /** Throws away what an earlier recording has left. */
  CuptiBuffers(CuptiProcess cupti, Budget budget) {
    this.cupti = cupti;
    demangler = new Demangler(budget);
    while (take()) {
      release();
    }
    gpuagent_take_lost();
    gpuagent_limit(budget.bytesFor(Budget.Share.RECORDS) / 16L * 7);
    requestedBefore = gpuagent_requested();
  }

  /** Gives the library that has the callbacks. */
  static NativeLibrary link(NativeLibrary cupti) throws CuptiUnavailable {
    NativeLibrary own = OwnLibrary.get();
    if (own == null) {
      throw new CuptiUnavailable(OwnLibrary.whyMissing());
    }
    Native.register(CuptiBuffers.class, own);
    NativeLibrary c = NativeLibraries.libc();
    gpuagent_init(
        address(c, "malloc"),
        address(c, "free"),
        address(cupti, "cuptiActivityGetNextRecord"),
        BUFFER_BYTES);
    return own;
  }

  @Override
  public long requested() {
    return gpuagent_requested();
  }

  @Override
  public void flush(boolean forced) {
    Cupti.cuptiActivityFlushAll(forced ? Cupti.FLUSH_FORCED : Cupti.FLUSH_COMPLETE);
  }

  /** After a fault, the same buffer is read again. */
  @Override
  public @Nullable Activities next() {
    if (!take()) {
      return null;
    }
    Activities found = new Activities();
    found.sequence = new Pointer(taken).getLong(SEQUENCE);
    long used = new Pointer(taken).getLong(USED);
    found.whole = used == 0 || read(taken - BUFFER_BYTES, used, found);
    release();
    return found;
  }

  @Override
  public boolean isCrowded() {
    return crowded.getInt(0) != 0;
  }

  @Override
  public long takeDropped() {
    long[] dropped = new long[1];
    Cupti.cuptiActivityGetNumDroppedRecords(0, 0, dropped);
    return dropped[0];
  }

  @Override
  public long takeDiscarded() {
    return gpuagent_take_lost();
  }

  @Override
  public long timestamp() {
    long[] stamp = new long[1];
    return Cupti.cuptiGetTimestamp(stamp) == Cupti.SUCCESS ? stamp[0] : 0;
  }

  @Override
  public boolean isTakenOver() {
    return cupti.isTakenOver();
  }

  @Override
  public void disable() {
    cupti.disable();
  }

  /** It steps with CUPTI's own function, which knows every record's size. */
  private boolean read(long records, long used, Activities into) {
    ByteBuffer bytes = new Pointer(records).getByteBuffer(0, used);
    // An address may name another kernel once its module is unloaded, so none outlives the buffer.
    Map<Long, String> names = new HashMap<>();
    LongFunction<String> nameAt =
        address ->
            names.computeIfAbsent(address, at -> demangler.demangle(NativeLibraries.text(at)));
    Decoder decoder = new Decoder(bytes, nameAt, into);
    List<Integer> offsets = new ArrayList<>();
    cursor.putLong(0, 0);
    int result;
    while ((result = Cupti.cuptiActivityGetNextRecord(records, used, cursorAddress))
        == Cupti.SUCCESS) {
      int offset = (int) (cursor.getLong(0) - records);
      decoder.decode(offset);
      if (dump != null) {
        offsets.add(offset);
      }
    }
    if (dump != null) {
      dump.append(bytes, offsets, names);
    }
    return result == Cupti.END_OF_BUFFER;
  }

  private static boolean take() {
    taken = taken != 0 ? taken : gpuagent_take();
    return taken != 0;
  }

  private static void release() {
    long next = new Pointer(taken).getLong(NEXT);
    gpuagent_release(taken);
    taken = next;
  }

  static native long gpuagent_requested();

  private static native void gpuagent_init(
      long malloc, long free, long nextRecord, long bufferBytes);

  private static native void gpuagent_limit(long waitingBytes);

  private static native long gpuagent_crowded_flag();

  private static native long gpuagent_take();

  private static native void gpuagent_release(long trailer);

  private static native long gpuagent_take_lost();
}
