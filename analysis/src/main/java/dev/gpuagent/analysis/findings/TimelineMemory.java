package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.totals.Holders;
import dev.gpuagent.model.totals.Holdings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works held memory out from the calls, for a trace from before it was kept with the totals. */
final class TimelineMemory {
  /** A call does not tell its device. */
  private static final Device UNKNOWN = new Device(-1, "", "", null, null, null, Map.of());

  /** The allocations that there was no room to follow. */
  long unfollowed;

  private long launches;

  private final Holdings holdings;
  private final Holders holders;
  private long latestNs = Long.MIN_VALUE;

  TimelineMemory(SiteRules rules, Limits limits) {
    holdings = new Holdings(limits.heapBytes() / 32);
    holders = new Holders(rules, limits.charts(), event -> holdings.add((Holding) event));
  }

  /** Growth can be judged only as far as all was followed. */
  void launched() {
    launches += unfollowed == 0 ? 1 : 0;
  }

  /** The number of buffers is 1 or -1. */
  void add(Step allocation, int buffers, long timeNs) {
    Holder stack = Holder.ofStack(UNKNOWN, MemoryKind.DEVICE, allocation.path);
    Buffers more = new Buffers(buffers, buffers * allocation.bytes);
    latestNs = Math.max(latestNs, timeNs);
    holders.add(holders.of(stack), more, latestNs, launches, false);
    if (allocation.range != null) {
      holders.addToRange(holders.of(stack.within(allocation.range)), more, latestNs);
    }
  }

  /** Takes the device, if the program held memory on only one. */
  void tell(@Nullable Device device, EventSink sink) {
    holders.flush(latestNs, launches);
    if (unfollowed > 0) {
      String reason = "allocations that a report has no room to follow in a trace of this version";
      sink.accept(new Loss(latestNs, Loss.Kind.UNRECORDED, reason, unfollowed));
    }
    holdings.all().stream()
        .flatMap(List::stream)
        .forEach(held -> sink.accept(device == null ? held : held.on(device)));
  }
}
