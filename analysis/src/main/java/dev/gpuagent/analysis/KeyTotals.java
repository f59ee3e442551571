package dev.gpuagent.analysis;

import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Stretch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds the operations of one key to every total that they belong to. */
final class KeyTotals {
  final long recording;
  final Key key;
  final SiteRow row;
  final DeviceTotals device;

  /** What the energy fit gives one power to. */
  final String load;

  private final Totals[] totals;

  /** Threads share the key's energy by time: a fit for each would have little to go by. */
  final Map<String, ThreadPart> threads = new HashMap<>();

  /** One thread's part of the key, and the totals of that thread. */
  static final class ThreadPart {
    private final List<Totals> totals;
    private long busyNs;

    ThreadPart(GroupTotals thread, SiteRow row) {
      totals = List.of(thread.totals, thread.sites.get(row.label()));
    }
  }

  KeyTotals(long recording, Key key, SiteRow row, DeviceTotals device, List<Totals> totals) {
    this.recording = recording;
    this.key = key;
    this.row = row;
    this.device = device;
    this.load = EnergyAttribution.load(row.label().kind(), row.label().name());
    this.totals = totals.toArray(Totals[]::new);
    row.note(key);
  }

  void count(ThreadPart thread, long operations, long bytes) {
    for (Totals each : thread.totals) {
      each.count(operations, bytes);
    }
    for (Totals each : totals) {
      each.count(operations, bytes);
    }
  }

  void add(ThreadPart thread, Stretch busy, long storedUntilNs) {
    thread.busyNs += busy.busyNs();
    for (Totals each : thread.totals) {
      each.add(busy);
    }
    for (Totals each : totals) {
      each.add(busy);
    }
    device.add(this, busy, storedUntilNs);
  }

  void add(EnergyShare share) {
    long busyNs = threads.values().stream().mapToLong(thread -> thread.busyNs).sum();
    for (ThreadPart thread : threads.values()) {
      EnergyShare part = share.times((double) thread.busyNs / Math.max(1, busyNs));
      thread.totals.forEach(each -> each.add(part));
    }
    for (Totals each : totals) {
      each.add(share);
    }
  }
}
