package dev.gpuagent.instrumentation.stack;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Names the frames of a Throwable's raw backtrace. A new stack has few new frames, and the JVM
 * takes a microsecond to name each. It holds no class, so that a plugin can be unloaded.
 */
final class FrameNames {
  private static final int ENTRY_BYTES = 160;

  /** They never change, so a race is harmless. */
  private final @Nullable Entry[] entries;

  /** The JVM cuts no Throwable that has fewer frames than this. */
  private volatile int wholeBelow;

  private record Entry(long hash, String function, @Nullable String file, int line) {}

  FrameNames(int bytes) {
    entries = new Entry[Math.max(1, bytes / ENTRY_BYTES)];
  }

  /** Of one that this thread has made further out. Null if the JVM has cut it short. */
  @Nullable List<NamedFrame> of(Throwable stack) {
    List<Backtraces.RawFrame> raw = Backtraces.frames(stack);
    if (raw.size() >= wholeBelow) {
      wholeBelow = Backtraces.frames(new Throwable()).size();
    }
    if (raw.size() >= wholeBelow) {
      return null;
    }
    List<NamedFrame> named = new ArrayList<>(raw.size());
    StackTraceElement[] elements = null;
    for (Backtraces.RawFrame frame : raw) {
      int slot = Math.floorMod(frame.hash() >> Integer.SIZE, entries.length);
      Entry entry = entries[slot];
      if (entry == null || entry.hash != frame.hash()) {
        elements = elements == null ? stack.getStackTrace() : elements;
        StackTraceElement its = requireNonNull(elements)[named.size()];
        String function = its.getClassName() + "." + its.getMethodName();
        entry = new Entry(frame.hash(), function, its.getFileName(), its.getLineNumber());
        entries[slot] = entry;
      }
      named.add(new NamedFrame(frame.type(), entry.function, entry.file, entry.line));
    }
    return named;
  }
}
