package dev.gpuagent.model.totals;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Adds up allocations and releases, which come in order of time, and tells of the sums as {@link
 * Holding}s. A holder never leaves, so when room gets short, new ones are coarser.
 */
public final class Holders {
  /** A stack is told of each time that its life has grown by this part, for short programs. */
  private static final int STEPS = 16;

  private final SiteRules rules;
  private final int room;
  private final EventSink out;
  private final Map<Holder, Sums> byHolder = new LinkedHashMap<>();
  private int ranges;
  private long launches;

  /** Of one holder. */
  public static final class Sums {
    private final Holder holder;

    /** For a stack: its line and its total. For a range: those around it. */
    private final List<Sums> around = new ArrayList<>(0);

    private final long firstLaunches;
    private Buffers live = Buffers.NONE;
    private Buffers collected = Buffers.NONE;
    private long timeNs = Long.MIN_VALUE;
    private long launches;
    private long leastBytes;
    private long peakBytes;
    private long peakNs;
    private boolean isTold = true;
    private long toldLaunches;

    /** For a total: its own. For a stack: that of its total which {@link #atPeak} is of. */
    private long highestBytes;

    private Buffers atPeak = Buffers.NONE;

    private Sums(Holder holder, long launches) {
      this.holder = holder;
      firstLaunches = toldLaunches = launches;
    }

    private Sums total() {
      return around.get(around.size() - 1);
    }

    /** Precedes a change, so what it has now is what it had at any peak since the last. */
    private void catchUpWithPeak() {
      if (highestBytes != total().highestBytes) {
        highestBytes = total().highestBytes;
        isTold &= atPeak.equals(live);
        atPeak = live;
      }
    }

    private void add(Buffers more, long atNs, long launchesSoFar) {
      live = live.plus(more);
      timeNs = Math.max(timeNs, atNs);
      launches = launchesSoFar;
      leastBytes = Math.min(leastBytes, live.bytes());
      if (live.bytes() > peakBytes) {
        peakBytes = live.bytes();
        peakNs = timeNs;
      }
      isTold = false;
    }
  }

  /** It has room for about so many stacks and lines, and as many ranges. */
  public Holders(SiteRules rules, int room, EventSink out) {
    this.rules = rules;
    this.room = room;
    this.out = out;
  }

  /** Where the allocations of a stack, or those in a range, count. */
  public Sums of(Holder wanted) {
    Sums known = byHolder.get(wanted);
    if (known != null) {
      return known;
    }
    List<Holder> forms = formsOf(wanted);
    int used = wanted.scope() == Holder.Scope.RANGE ? ranges : byHolder.size() - ranges;
    int form = 0;
    // The coarser a form, the more room it may use.
    while (form < forms.size() - 1
        && used >= room / 8 * (6 + form)
        && !byHolder.containsKey(forms.get(form))) {
      form++;
    }
    return sumsOf(forms.get(form));
  }

  /** Apart from the stack, as the name of a request comes late. */
  public void addToRange(Sums range, Buffers more, long timeNs) {
    range.add(more, timeNs, launches);
    range.around.forEach(outer -> outer.add(more, timeNs, launches));
  }

  /** A release is negative. Tells what the total of its kind is now. */
  public long add(Sums stack, Buffers more, long timeNs, long launchesSoFar, boolean isCollected) {
    launches = Math.max(launches, launchesSoFar);
    if (stack.launches - stack.toldLaunches >= (stack.launches - stack.firstLaunches) / STEPS
        && launches > stack.launches) {
      tell(stack);
    }
    stack.catchUpWithPeak();
    stack.add(more, timeNs, launches);
    stack.collected = isCollected ? stack.collected.plus(more.negated()) : stack.collected;
    stack.around.forEach(sums -> sums.add(more, timeNs, launches));
    Sums total = stack.total();
    total.highestBytes = Math.max(total.highestBytes, total.live.bytes());
    return total.live.bytes();
  }

  /** Tells of all that has changed. The totals also tell how far the program has come. */
  public void flush(long timeNs, long launchesSoFar) {
    for (Sums sums : byHolder.values()) {
      if (sums.holder.scope() == Holder.Scope.STACK) {
        sums.catchUpWithPeak();
      } else if (sums.holder.scope() == Holder.Scope.ALL && sums.launches < launchesSoFar) {
        sums.add(Buffers.NONE, timeNs, launchesSoFar);
      }
      tell(sums);
    }
  }

  private void tell(Sums sums) {
    if (!sums.isTold) {
      out.accept(
          new Holding(
              sums.holder,
              sums.timeNs,
              sums.launches,
              sums.live,
              sums.leastBytes,
              sums.peakBytes,
              sums.peakNs,
              sums.atPeak,
              sums.collected));
      sums.isTold = true;
      sums.toldLaunches = sums.launches;
      sums.leastBytes = sums.peakBytes = sums.live.bytes();
      sums.peakNs = sums.timeNs;
    }
  }

  private Sums sumsOf(Holder holder) {
    Sums sums = byHolder.get(holder);
    if (sums == null) {
      sums = new Sums(holder, launches);
      if (holder.scope() == Holder.Scope.STACK) {
        sums.around.add(sumsOf(holder.line(rules)));
        sums.around.add(sumsOf(holder.all()));
      } else if (holder.range() != null) {
        ranges++;
        for (String outer : RangePaths.around(RangePaths.outer(holder.range()))) {
          sums.around.add(sumsOf(holder.within(outer)));
        }
      }
      byHolder.put(holder, sums);
    }
    return sums;
  }

  /** From the finest on, in the order in which the totals of operations fold. */
  private List<Holder> formsOf(Holder wanted) {
    String range = wanted.range();
    if (range == null) {
      return Stream.of(wanted.path(), wanted.line(rules).path(), CallPath.OTHERS)
          .map(path -> Holder.ofStack(wanted.device(), wanted.kind(), path))
          .toList();
    }
    String plain = Text.withoutNumbers(range);
    String outermost = RangePaths.around(plain).get(0);
    String rest = outermost.equals(plain) ? plain : RangePaths.join(outermost, Text.OTHERS);
    return Stream.of(range, plain, rest, Text.OTHERS).map(wanted::within).toList();
  }
}
