package dev.gpuagent.backends.cuda;

import static dev.gpuagent.instrumentation.host.NativeLibraries.address;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.recorder.Budget;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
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

  private final ByteBuffer crowded = new Pointer(crowdedFlag()).getByteBuffer(0, Integer.BYTES);
  private final LongBuffer entries;
  private final long entriesAddress;
  private final CuptiBuffer buffer;
  private final @Nullable BufferDump dump = BufferDump.ifAsked();

  /** Throws away what an earlier recording has left. */
  CuptiBuffers(CuptiProcess cupti, Budget budget) {
    this.cupti = cupti;
    Demangler demangler = new Demangler(budget);
    buffer = new CuptiBuffer(address -> demangler.demangle(NativeLibraries.text(address)));
    ByteBuffer memory = NativeMemory.buffer(CuptiBuffer.WORDS * Long.BYTES);
    entries = memory.asLongBuffer();
    entriesAddress = NativeMemory.addressOf(memory);
    while (take()) {
      release();
    }
    takeLost();
    limit(budget.bytesFor(Budget.Share.RECORDS) / 16L * 7);
    requestedBefore = requestedSoFar();
  }

  /** Gives the library that has the callbacks. */
  static NativeLibrary link(NativeLibrary cupti) throws CuptiUnavailable {
    NativeLibrary own = OwnLibrary.get();
    if (own == null) {
      throw new CuptiUnavailable(OwnLibrary.whyMissing());
    }
    NativeLibrary c = NativeLibraries.libc();
    init(
        address(c, "malloc"),
        address(c, "free"),
        address(cupti, "cuptiActivityGetNextRecord"),
        address(cupti, "cuptiActivityPushExternalCorrelationId"),
        address(cupti, "cuptiActivityPopExternalCorrelationId"),
        BUFFER_BYTES);
    return own;
  }

  @Override
  public long requested() {
    return requestedSoFar();
  }

  @Override
  public void flush(boolean forced) {
    Cupti.cuptiActivityFlushAll(forced ? Cupti.FLUSH_FORCED : Cupti.FLUSH_COMPLETE);
  }

  @Override
  public CuptiBuffer buffer() {
    return buffer;
  }

  /** After a fault, the same buffer is read again. */
  @Override
  public boolean next() {
    if (!take()) {
      return false;
    }
    int used = (int) NativeMemory.getLong(taken + USED);
    int listed = list(taken, entriesAddress);
    buffer.sequence = NativeMemory.getLong(taken + SEQUENCE);
    buffer.whole = listed >= 0;
    buffer.count = buffer.whole ? listed : ~listed;
    entries.get(0, buffer.entries, 0, buffer.count);
    NativeMemory.getLongs(taken - BUFFER_BYTES, buffer.words, (used + Long.BYTES - 1) / Long.BYTES);
    if (dump != null && used > 0) {
      dump.append(buffer, used);
    }
    release();
    return true;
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
    return takeLost();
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

  private static boolean take() {
    taken = taken != 0 ? taken : takeAll();
    return taken != 0;
  }

  private static void release() {
    long next = NativeMemory.getLong(taken + NEXT);
    free(taken);
    taken = next;
  }

  static native long requestedSoFar();

  /** Precedes a call on its thread. JNI costs a tenth of what JNA would. */
  static native void pushId(long id);

  static native void popId();

  private static native void init(
      long malloc, long free, long nextRecord, long push, long pop, long bufferBytes);

  private static native void limit(long waitingBytes);

  private static native long crowdedFlag();

  private static native long takeAll();

  /** Gives the number of entries, or its complement if CUPTI could not step to the end. */
  private static native int list(long trailer, long entries);

  private static native void free(long trailer);

  private static native long takeLost();
}
