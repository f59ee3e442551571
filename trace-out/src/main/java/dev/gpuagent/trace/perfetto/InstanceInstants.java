package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.InstanceTotals.Spread;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Usage;
import dev.gpuagent.trace.perfetto.SequenceWriter.Draft;
import dev.gpuagent.trace.proto.Perfetto.Totals;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;

/** Instances of ranges as instants, since they overlap at will. In both directions. */
final class InstanceInstants {
  static final String ONE = "instance";
  static final String PART = "instance_part";
  static final String TOTALS = "instance_totals";

  private static final String SPAN = "span_ns";

  private InstanceInstants() {}

  static void write(RangeInstance one, SequenceWriter sequence) {
    Draft instant = sequence.instant(ONE, one.range()).with("id", one.id());
    one.usage().forEach((usage, amount) -> instant.with(usage.key(), amount));
    instant.with(Attribute.INSTANCE, Integer.toUnsignedLong(one.number()));
    instant.with(SPAN, one.endNs() - one.startNs()).write(one.startNs());
  }

  static RangeInstance one(String range, long timeNs, Attributes notes) {
    Map<Usage, Long> amounts = new EnumMap<>(Usage.class);
    for (Usage usage : Usage.values()) {
      if (notes.has(usage.key())) {
        amounts.put(usage, notes.number(usage.key()));
      }
    }
    int number = (int) notes.number(Attribute.INSTANCE);
    return new RangeInstance(
        range, notes.text("id"), number, timeNs, timeNs + notes.number(SPAN), amounts);
  }

  static void write(InstancePart part, SequenceWriter sequence) {
    Draft instant = sequence.instant(PART, "part of an instance").with("id", part.id());
    instant.with(Attribute.INSTANCE, Integer.toUnsignedLong(part.number()));
    instant.with(SPAN, part.endNs() - part.startNs()).write(part.startNs());
  }

  static InstancePart part(long timeNs, Attributes notes) {
    int number = (int) notes.number(Attribute.INSTANCE);
    return new InstancePart(notes.text("id"), number, timeNs, timeNs + notes.number(SPAN));
  }

  static void write(InstanceTotals all, SequenceWriter sequence) {
    Draft instant = sequence.instant(TOTALS, all.range()).with("count", all.count());
    Proto totals = new Proto();
    all.usage()
        .forEach(
            (usage, spread) -> {
              instant.with(usage.key(), spread.sum());
              int field =
                  switch (usage) {
                    case GPU -> Totals.DURATIONS_FIELD_NUMBER;
                    case WAIT -> Totals.WAITS_FIELD_NUMBER;
                    case QUEUED -> Totals.DELAYS_FIELD_NUMBER;
                    case BYTES -> Totals.BYTES_FIELD_NUMBER;
                  };
              totals.series(field, Series.of(spread.each()));
            });
    instant.with(SPAN, all.lastNs() - all.firstNs()).write(all.firstNs(), totals);
  }

  static InstanceTotals totals(String range, long timeNs, Attributes notes, Totals totals)
      throws IOException {
    Map<Usage, Spread> spreads = new EnumMap<>(Usage.class);
    for (Usage usage : Usage.values()) {
      if (usage == Usage.GPU || notes.has(usage.key())) {
        Distribution each =
            Series.distribution(
                switch (usage) {
                  case GPU -> totals.getDurationsList();
                  case WAIT -> totals.getWaitsList();
                  case QUEUED -> totals.getDelaysList();
                  case BYTES -> totals.getBytesList();
                });
        spreads.put(usage, new Spread(notes.number(usage.key()), each));
      }
    }
    return new InstanceTotals(range, timeNs, timeNs + notes.number(SPAN), spreads);
  }
}
