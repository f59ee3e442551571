package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.instrumentation.ranges.OpenTelemetryRanges;
import dev.gpuagent.instrumentation.ranges.RangeSource;
import dev.gpuagent.instrumentation.ranges.TestRanges;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The one place that lists the sources of ranges that are Java libraries. */
final class RangeSources {
  private final Map<Options.RangeSource, RangeSource> all;

  RangeSources(Instrumentation instrumentation) {
    all =
        Map.of(
            Options.RangeSource.TESTS,
            new TestRanges(instrumentation),
            Options.RangeSource.OTEL,
            new OpenTelemetryRanges(instrumentation));
  }

  List<RangeSource> chosenBy(Options options) {
    List<RangeSource> chosen = new ArrayList<>();
    for (Options.RangeSource name : options.ranges) {
      if (all.containsKey(name)) {
        chosen.add(all.get(name));
      }
    }
    return chosen;
  }
}
