package dev.gpuagent.analysis.findings;

import dev.gpuagent.analysis.Durations;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Repeat;
import dev.gpuagent.model.Work;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The evidence gathered on one method of a binding, as called from one line. */
final class CallStats {
  static final long TINY_KERNEL_NS = 20_000;
  static final long SMALL_COPY_BYTES = 16 * 1024;

  private static final int PATHS = 16;

  /** An operation that starts within this of its call's end did not wait in a queue. */
  private static final long PROMPT_NS = 20_000;

  record Key(Place place, String call, CallKind kind) {}

  /** The launches that leave the device unused in one way. */
  static final class Underused {
    long deviceNs;
    long unusedNs;

    /**
     * By a vote in which each has the weight of its time, so any that has most of the time wins.
     */
    Underuse chief;

    private long leadNs;

    Underused(Underuse first) {
      chief = first;
    }

    void add(Underuse launch, long durationNs) {
      deviceNs += durationNs;
      unusedNs += Math.round((1 - launch.usedShare()) * durationNs);
      leadNs += launch.equals(chief) ? durationNs : -durationNs;
      chief = leadNs < 0 ? launch : chief;
      leadNs = Math.abs(leadNs);
    }
  }

  final Key key;

  /** The numbers of those that made these calls. */
  final BitSet processes = new BitSet(1);

  long count;
  long hostNs;

  /** The idle time that these calls cost, with that of releasing what they allocated. */
  final AvoidableIdleTime avoidable = new AvoidableIdleTime(null);

  /** Kept apart from that: of the calls that compiled code again. */
  final AvoidableIdleTime avoidableByReuse = new AvoidableIdleTime(null);

  /** A part of the first: that of the uploads that were repeats. */
  final AvoidableIdleTime avoidableByKeeping = new AvoidableIdleTime(avoidable);

  /** Some of the stacks that the calls came by. */
  private final Map<CallPath, Long> paths = new LinkedHashMap<>();

  long deviceNs;

  /** The part of that which no earlier operation ran beside. */
  long aloneNs;

  /** The time for which later kernels ran beside these operations. */
  long overtakenNs;

  final Map<Rule, Underused> underused = new TreeMap<>();

  long bytes;
  long blockingCopies;
  long tinyKernels;
  long smallCopies;
  long pageableBytes;
  long pageableNs;
  long pinnedBytes;
  long pinnedNs;

  /**
   * Whether these calls launch graphs or command buffers, each of which is a whole batch of
   * launches already.
   */
  boolean launchesGraphs;

  long waitsForOneLaunch;
  long copiesAwaitingLaunch;
  long repeatedCompiles;
  long repeatedUploads;

  /** Those of them between which a kernel may have written. */
  long doubtfulUploads;

  long repeatedBytes;
  long repeatedNs;

  /** Of the latest call. Its copy may follow it in a sequel. */
  private boolean isRepeat;

  long live;
  long peakLive;
  long released;

  long throttledNs;
  long throttleCostNs;
  long throttleReasons;

  /** The lengths of the calls whose operations were brief and started promptly. */
  private final Histogram promptCalls = new Histogram(IdleTotals.BITS);

  CallStats(Key key) {
    this.key = key;
  }

  List<CallPath> commonestPaths() {
    return paths.keySet().stream()
        .sorted(Comparator.comparingLong(path -> -paths.getOrDefault(path, 0L)))
        .toList();
  }

  void add(Call call, Function<Device, Underuse.Hardware> hardware) {
    if (!call.sequel()) {
      count++;
      hostNs += call.endNs() - call.startNs();
      if (paths.size() < PATHS || paths.containsKey(call.caller().path())) {
        paths.merge(call.caller().path(), 1L, Long::sum);
      }
      if (call.attributes().contains(Attribute.BLOCKING)) {
        blockingCopies++;
      }
      Repeat repeat = Repeat.in(call.attributes());
      repeatedUploads += repeat == Repeat.NO ? 0 : 1;
      doubtfulUploads += repeat == Repeat.UNLESS_WRITTEN ? 1 : 0;
      isRepeat = repeat != Repeat.NO;
    }
    for (Operation operation : call.operations()) {
      deviceNs += operation.durationNs();
      launchesGraphs |=
          key.kind == CallKind.LIBRARY
              && (Extras.in(operation.attributes()) == Extras.GRAPH_NODE
                  || operation.work().name().equals(Work.GRAPH)
                  || operation.work().name().endsWith(Work.COMMAND_BUFFER));
      if (operation.durationNs() < TINY_KERNEL_NS
          && operation.startNs() < call.endNs() + PROMPT_NS) {
        promptCalls.add(call.endNs() - call.startNs());
      }
      if (operation.work().kind() == OperationKind.KERNEL) {
        tinyKernels += operation.durationNs() < TINY_KERNEL_NS ? 1 : 0;
        addUnderuse(operation, hardware.apply(operation.queue().device()));
      } else if (operation.work().kind() == OperationKind.COPY) {
        addCopy(operation);
        repeatedBytes += isRepeat ? operation.work().bytes() : 0;
        repeatedNs += isRepeat ? operation.durationNs() : 0;
      }
    }
  }

  /**
   * The median call, if the device keeps up with the calls. They then set the pace, and the rare
   * long ones are mostly the recording's doing.
   */
  @Nullable Long paceNs() {
    return promptCalls.buckets().count() < 0.8 * count
        ? null
        : new Durations(promptCalls).percentile(50);
  }

  /** Device time that is saved beside other work shortens nothing. */
  long savingOf(long lessDeviceNs) {
    return Math.round((double) Math.max(0, lessDeviceNs) * aloneNs / Math.max(1, deviceNs));
  }

  /** A tiny kernel's time is that of its launch, however it is shaped. */
  private void addUnderuse(Operation kernel, Underuse.Hardware on) {
    Geometry geometry = kernel.durationNs() < TINY_KERNEL_NS ? null : Geometry.of(kernel);
    Underuse found = geometry == null ? null : Underuse.of(kernel.work().name(), geometry, on);
    if (found != null) {
      underused
          .computeIfAbsent(found.rule(), rule -> new Underused(found))
          .add(found, kernel.durationNs());
    }
  }

  private void addCopy(Operation copy) {
    long size = copy.work().bytes();
    bytes += size;
    if (size > 0 && size < SMALL_COPY_BYTES) {
      smallCopies++;
    } else if (touches(copy, "pageable")) {
      pageableBytes += size;
      pageableNs += copy.durationNs();
    } else if (touches(copy, "pinned")) {
      pinnedBytes += size;
      pinnedNs += copy.durationNs();
    }
  }

  private static boolean touches(Operation copy, String memory) {
    return copy.attributes().contains(Attribute.of(Attribute.SOURCE_MEMORY, memory))
        || copy.attributes().contains(Attribute.of(Attribute.DESTINATION_MEMORY, memory));
  }
}
