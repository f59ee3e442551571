package dev.gpuagent.analysis.lookup;

import dev.gpuagent.model.CommonClock;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The first reading of the traces. An instance is told of only after its calls. */
public final class IdSearch {
  /** An id that a program gives to all its instances must not fill the heap. */
  static final int MOST = 100_000;

  private static final int TRACE_ID_LENGTH = 32;

  final String id;

  /** With their times as a window's are, as the next two. */
  final List<RangeInstance> found = new ArrayList<>();

  long fromNs = Long.MAX_VALUE;
  long toNs = Long.MIN_VALUE;

  final Set<Numbered> numbers = new HashSet<>();

  private final CommonClock clock = new CommonClock();
  private @Nullable Long originNs;

  /** Tells the instances of all recordings apart. */
  record Numbered(long recording, int number) {}

  /** Letter case does not count in an id as long as a trace's. */
  public IdSearch(String typed) {
    id = typed.strip();
  }

  public boolean hasFound() {
    return !numbers.isEmpty();
  }

  public boolean hasFoundTooMany() {
    return numbers.size() > MOST || found.size() > MOST;
  }

  /** Looks at the events on their way to another sink. */
  public PartSink before(PartSink next, ProcessInfo process) {
    long shiftNs = shiftFor(process);
    return new PartSink() {
      @Override
      public void accept(Event event) {
        if (event instanceof RangeInstance one && isSought(one.id())) {
          found.add(one.shifted(shiftNs));
          add(process, one.number(), one.startNs() + shiftNs, one.endNs() + shiftNs);
        } else if (event instanceof InstancePart part && isSought(part.id())) {
          add(process, part.number(), part.startNs() + shiftNs, part.endNs() + shiftNs);
        }
        next.accept(event);
      }

      @Override
      public void end(boolean complete) {
        next.end(complete);
      }
    };
  }

  long shiftFor(ProcessInfo process) {
    long shiftNs = clock.shiftFor(process);
    originNs = originNs == null ? process.startNs() + shiftNs : originNs;
    return shiftNs - originNs;
  }

  private boolean isSought(String other) {
    return !hasFoundTooMany()
        && (other.equals(id) || (id.length() == TRACE_ID_LENGTH && other.equalsIgnoreCase(id)));
  }

  private void add(ProcessInfo process, int number, long startNs, long endNs) {
    numbers.add(new Numbered(process.key(), number));
    fromNs = Math.min(fromNs, startNs);
    toNs = Math.max(toNs, endNs);
  }
}
