package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.instrumentation.natives.Mailbox;
import dev.gpuagent.recorder.Feeders;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Symbols;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What each thread is in the middle of, which a native hook cannot see. It is kept from the start,
 * as the hooks may go in inside a range.
 */
public final class ThreadContexts {
  /** Only threads that die inside a range, or that have run a kernel class, stay. */
  private static final int MAX_THREADS = 20_000;

  private static final Context NONE = new Context(null, 0, null);

  private final Map<Long, Context> byThread = new ConcurrentHashMap<>();

  /** Null unless changes are posted. */
  private volatile @Nullable RecordSink posting;

  private record Context(@Nullable OpenRange range, long span, @Nullable String kernelClass) {}

  ThreadContexts() {}

  /** From now on, each change goes into the mailbox. So does what there is now. */
  public void startPosting(RecordSink sink) {
    posting = sink;
    byThread.keySet().forEach(thread -> change(thread, same -> same));
  }

  public void stopPosting() {
    posting = null;
  }

  void moved(long thread, @Nullable OpenRange range, long span) {
    change(thread, old -> new Context(range, span, old.kernelClass));
  }

  void closed(OpenRange range) {
    change(
        range.threadId(),
        old -> new Context(OpenRange.innermost(old.range), old.span, old.kernelClass));
  }

  /** The calling thread runs a framework's kernel of this class. */
  public void executes(String kernelClass) {
    change(
        Feeders.idOf(Thread.currentThread()), old -> new Context(old.range, old.span, kernelClass));
  }

  private void change(long thread, UnaryOperator<Context> change) {
    byThread.compute(
        thread, (same, old) -> post(thread, change.apply(requireNonNullElse(old, NONE))));
    if (byThread.size() > MAX_THREADS) {
      byThread.keySet().stream().limit(MAX_THREADS / 2).forEach(this::forget);
    }
  }

  private void forget(long thread) {
    byThread.compute(thread, (same, old) -> post(thread, NONE));
  }

  private @Nullable Context post(long thread, Context context) {
    RecordSink sink = posting;
    if (sink != null) {
      Symbols symbols = sink.symbols;
      Mailbox.postContext(
          thread,
          symbols.ranges.idOf(context.range == null ? null : context.range.path()),
          context.span,
          context.range == null ? 0 : context.range.instanceNumber(sink.instances),
          symbols.names.idOf(context.kernelClass));
    }
    return context.range == null && context.kernelClass == null ? null : context;
  }
}
