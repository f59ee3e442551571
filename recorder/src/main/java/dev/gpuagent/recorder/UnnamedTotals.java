package dev.gpuagent.recorder;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.totals.Folding;
import dev.gpuagent.model.totals.TimeDetail;
import dev.gpuagent.model.totals.TotalsTable;

/**
 * The work of a request whose records had no room to wait for its name. It is not on the timeline.
 */
final class UnnamedTotals {
  private static final int EMPTY_BYTES = 4096;
  private static final int TIME_BYTES = 8192;

  /** Only the size at which it folds. A request gives up waiting long before. */
  private static final int MOST_BYTES = 4 << 20;

  private final Folding folding = new Folding(MOST_BYTES, Distribution.BITS, () -> {});

  private final RecordSink sink;
  private final TotalsTable table;

  UnnamedTotals(RecordSink sink) {
    this.sink = sink;
    table =
        new TotalsTable(
            folding, sink.symbols.paths.rules, true, new TimeDetail(TIME_BYTES), this::noteBusy);
  }

  long bytes() {
    return EMPTY_BYTES + TIME_BYTES + folding.bytes();
  }

  void add(Records records, int from, int to, Expander expander) {
    for (int index = from; index < to; index++) {
      expander.expand(records, index, index + 1, table);
    }
    sink.timeline.leaveOut(records, from, to);
  }

  /** It ends its use. */
  void passOn(OpenRequest request) {
    table.drain(
        event ->
            sink.add(
                event instanceof OperationTotals totals && totals.key().range() != null
                    ? totals.in(sink.names.named(totals.key().range(), request))
                    : event));
  }

  private void noteBusy(Key key, long startNs, long endNs) {
    sink.summary.busy(key.device()).add(startNs, endNs);
    sink.timeline.rest.busy(key.device()).add(startNs, endNs);
  }
}
