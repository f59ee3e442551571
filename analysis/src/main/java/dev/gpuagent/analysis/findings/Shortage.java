package dev.gpuagent.analysis.findings;

import static dev.gpuagent.model.Units.bytes;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Frameworks;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Units;
import java.util.ArrayList;
import java.util.List;

/** The finding {@code out-of-memory}. */
public final class Shortage {
  private static final String NO_SITE = "(unattributed)";

  private Shortage() {}

  public static Finding of(OutOfMemory failure, SiteRules rules) {
    String site = rules.siteOf(failure.path());
    List<Finding.Line> lines = new ArrayList<>();
    lines.add(new Finding.Line(requireNonNullElse(site, NO_SITE), 0, "failed"));
    for (OutOfMemory.Share share : failure.holders(rules)) {
      String note =
          "held %s%s, the oldest for %s"
              .formatted(
                  share.buffers().describe(),
                  share.kind() == MemoryKind.POOLED ? " of the pool" : "",
                  Units.longTime((double) share.ageNs()));
      lines.add(new Finding.Line(requireNonNullElse(rules.siteOf(share.path()), NO_SITE), 0, note));
    }
    String evidence = request(failure) + " " + held(failure) + rest(failure);
    return new Finding(
        Rule.OUT_OF_MEMORY.label(), site, 0, false, evidence, advice(failure), lines, false, null);
  }

  private static String request(OutOfMemory failure) {
    String range = failure.range();
    long total = failure.device().memoryBytes();
    return "%s%s failed with %s%s, on %s%s."
        .formatted(
            failure.call(),
            failure.askedBytes() == 0 ? "" : " of " + bytes(failure.askedBytes()),
            failure.error(),
            range == null ? "" : " in " + RangePaths.shown(range),
            failure.device().name(),
            total == 0 || failure.kind() == MemoryKind.PINNED ? "" : " (" + bytes(total) + ")");
  }

  private static String held(OutOfMemory failure) {
    String kind = failure.kind() == MemoryKind.PINNED ? " of pinned memory" : "";
    String pool = Frameworks.poolIn(failure.path());
    return (failure.held().count() == 0
            ? "The program held nothing" + kind + " that it was seen to allocate."
            : "The program held " + failure.held().describe() + kind + ".")
        + (pool == null ? "" : " A pool of " + pool + " may keep some of that unused.");
  }

  private static String rest(OutOfMemory failure) {
    OutOfMemory.InUse usage = failure.usage();
    if (usage == null) {
      return failure.kind() == MemoryKind.PINNED ? "" : " No sensor tells what else was in use.";
    }
    Long unseen = failure.unseenBytes();
    Long others = failure.othersBytes();
    if (unseen == null || others == null) {
      return " Another %s was in use, by other processes or by this one unseen: NVML does not tell which."
          .formatted(bytes(Math.max(0, usage.usedBytes() - failure.held().bytes())));
    }
    return " Its process held %s more that was not seen allocated, such as its context and code. Other processes held %s."
        .formatted(bytes(unseen), others == 0 ? "nothing" : bytes(others));
  }

  private static String advice(OutOfMemory failure) {
    long total = failure.device().memoryBytes();
    long others = requireNonNullElse(failure.othersBytes(), 0L);
    long held = failure.held().bytes();
    if (failure.kind() != MemoryKind.PINNED && total > 0 && failure.askedBytes() > total) {
      return "Check the size, or work in parts: it is more than the whole device has.";
    } else if (failure.error().endsWith("INVALID_BUFFER_SIZE")) {
      return "Split the buffer: it is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE.";
    } else if (others > held + requireNonNullElse(failure.unseenBytes(), 0L)) {
      return "Stop other processes on this GPU, which nvidia-smi lists, or choose another GPU.";
    }
    return Rule.OUT_OF_MEMORY.advice;
  }
}
