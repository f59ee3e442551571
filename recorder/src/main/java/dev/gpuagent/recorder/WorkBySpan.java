package dev.gpuagent.recorder;

import dev.gpuagent.model.SpanWork;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The operations of one sampled request, by span, line and kernel. */
final class WorkBySpan {
  static final int ENTRY_BYTES = 160;

  /** Past so many entries a new one has no kernel, and past the next no line and no span. */
  private static final int NAMED = 512;

  private static final int PLACED = NAMED + 64;

  private final long rootSpan;
  private final Map<Key, Sums> entries = new LinkedHashMap<>();

  /** Without a kernel it goes by its call, and without that it is one of the others. */
  private record Key(long span, int site, long kernel, int call, int device) {}

  private static final class Sums {
    long count;
    long gpuNs;
    long bytes;
    long startNs = Long.MAX_VALUE;
    long endNs = Long.MIN_VALUE;
  }

  WorkBySpan(long rootSpan) {
    this.rootSpan = rootSpan;
  }

  int size() {
    return entries.size();
  }

  /** Takes a timed record. The room that all requests share may be used up. */
  void add(FlatRecord record, int site, boolean hasRoom) {
    long span = record.span == 0 ? rootSpan : record.span;
    Key key = new Key(span, site, record.kernel, record.call, record.device);
    if (!entries.containsKey(key) && !(hasRoom && size() < NAMED)) {
      key = new Key(span, site, 0, 0, record.device);
      if (!entries.containsKey(key) && size() >= PLACED) {
        key = new Key(rootSpan, PathTable.NONE, 0, 0, record.device);
      }
    }
    Sums sums = entries.computeIfAbsent(key, unused -> new Sums());
    sums.count++;
    sums.gpuNs += record.durationNs;
    sums.bytes += record.bytes;
    sums.startNs = Math.min(sums.startNs, record.operationStartNs);
    sums.endNs = Math.max(sums.endNs, record.operationStartNs + record.durationNs);
  }

  List<SpanWork> toList(Symbols symbols) {
    List<SpanWork> all = new ArrayList<>();
    entries.forEach(
        (key, sums) ->
            all.add(
                new SpanWork(
                    key.span,
                    symbols.paths.rules.callSite(symbols.paths.get(key.site)),
                    nameOf(key, symbols),
                    symbols.devices().get(key.device),
                    sums.count,
                    sums.gpuNs,
                    sums.bytes,
                    sums.startNs,
                    sums.endNs)));
    return all;
  }

  private static String nameOf(Key key, Symbols symbols) {
    if (key.kernel != 0) {
      return symbols.kernels.get(key.kernel).name();
    }
    return key.call == 0 ? Text.OTHERS : symbols.names.get(key.call);
  }
}
