package dev.gpuagent.trace.analysis;

import dev.gpuagent.trace.energy.EnergyShare;
import dev.gpuagent.trace.model.CallPath;
import java.util.List;

/** Operations that are alike in every respect that a report can ask about. */
final class Account {
  final SiteRow row;
  final CallPath path;

  /** What the energy fit gives one power to. */
  final String load;

  private final Totals[] ledgers;

  Account(SiteRow row, CallPath path, List<Totals> ledgers) {
    this.row = row;
    this.path = path;
    this.load = row.key().kind().label() + " " + row.key().name();
    this.ledgers = ledgers.toArray(Totals[]::new);
  }

  void add(long startNs, long durationNs, long bytes) {
    for (Totals ledger : ledgers) {
      ledger.add(startNs, durationNs, bytes);
    }
  }

  void add(EnergyShare share) {
    for (Totals ledger : ledgers) {
      ledger.add(share);
    }
  }
}
