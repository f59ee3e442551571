package dev.gpuagent.reports;

import dev.gpuagent.analysis.Memory;
import dev.gpuagent.analysis.MemoryRow;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;

/** The keys of the JSON report that are about memory. */
final class MemoryJson {
  private MemoryJson() {}

  static Json of(Memory memory) {
    return new Json()
        .with("memory", memory.lines(), MemoryJson::line)
        .with("range_memory", memory.ranges(), MemoryJson::range)
        .with("peak_memory", memory.atPeak(), MemoryJson::share)
        .with("out_of_memory", memory.failures(), MemoryJson::failure);
  }

  static Json line(MemoryRow row) {
    return Json.of("site", row.label().name()).and(figures(row)).with("pool", row.pool());
  }

  static Json range(MemoryRow row) {
    return Json.of("range", row.label().name()).and(figures(row));
  }

  private static Json figures(MemoryRow row) {
    return Json.of("device", row.label().device())
        .with("kind", row.label().kind().label())
        .with("live_bytes", row.live().bytes())
        .with("live_count", row.live().count())
        .with("peak_bytes", row.peakBytes())
        .with("lower_bound", row.isLowerBound());
  }

  private static Json share(Memory.Share share) {
    return Json.of("site", share.site())
        .with("bytes", share.buffers().bytes())
        .with("count", share.buffers().count());
  }

  private static Json failure(Memory.Failure placed) {
    OutOfMemory failure = placed.event();
    String range = failure.range();
    return Json.of("site", placed.rules().siteOf(failure.path()))
        .with("range", range == null ? null : RangePaths.shown(range))
        .with("device", failure.device().name())
        .with("kind", failure.kind().label())
        .with("call", failure.call())
        .with("error", failure.error())
        .with("asked_bytes", failure.askedBytes() == 0 ? null : failure.askedBytes())
        .with("held_bytes", failure.held().bytes())
        .with("unseen_bytes", failure.unseenBytes())
        .with("others_bytes", failure.othersBytes())
        .with("holders", failure.holders(placed.rules()), share -> holder(share, placed.rules()));
  }

  private static Json holder(OutOfMemory.Share share, SiteRules rules) {
    return Json.of("site", rules.siteOf(share.path()))
        .with("kind", share.kind().label())
        .with("bytes", share.buffers().bytes())
        .with("count", share.buffers().count())
        .with("age_ns", share.ageNs());
  }
}
