package dev.gpuagent.it.findings;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints the figures of docs/internals/findings.md; see scripts/advice-accuracy. */
public final class AdviceAccuracy {
  private static final int RUNS = 3;
  private static final double MAX_FACTOR = 1.5;

  /** The rounds make a saving long enough to measure. */
  private record Case(String rule, boolean cuda, int rounds) {}

  /** PoCL's kernels take the host's cores, so only the stand-in shows what overlap saves. */
  private static final List<Case> CASES =
      List.of(
          new Case("alloc-in-loop", true, 1),
          new Case("repeated-compile", false, 3),
          new Case("tiny-kernels", true, 15),
          new Case("sync-per-launch", true, 1),
          new Case("blocking-copy", true, 1),
          new Case("small-copies", true, 20),
          new Case("small-copies", false, 40),
          new Case("pageable-copy", true, 20),
          new Case("throttled", true, 40),
          new Case("idle-gap", true, 1));

  private AdviceAccuracy() {}

  /** Takes a scratch folder, and maybe the rules to measure. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    List<String> chosen = List.of(arguments).subList(1, arguments.length);
    boolean kept = true;
    System.out.println("| rule | device | stated cost | really saved | stated / saved |");
    System.out.println("|---|---|---|---|---|");
    for (Case each : CASES) {
      if (chosen.isEmpty() || chosen.contains(each.rule)) {
        kept &= measure(folder, each);
      }
    }
    for (Jdk jdk :
        chosen.isEmpty() || chosen.contains("sampler")
            ? List.of(Jdk.V17, Jdk.V21, Jdk.V25)
            : List.<Jdk>of()) {
      Map<String, Double> shares =
          new Launch(folder, SamplerCost.class).on(jdk).agent().run().succeeded().figures();
      System.out.printf(
          Locale.ROOT,
          "Sampling on %s holds the thread for %.2f%% of its time, and takes %.2f%% of a core%n",
          jdk,
          100 * shares.get("held"),
          100 * shares.get("cpu"));
    }
    System.exit(kept ? 0 : 1);
  }

  /** Noise only adds time, so the least of each figure counts. A user saves without the agent. */
  private static boolean measure(Path folder, Case each) {
    double stated = Double.MAX_VALUE;
    double slow = Double.MAX_VALUE;
    double fixed = Double.MAX_VALUE;
    for (int run = 0; run < RUNS; run++) {
      fixed = Math.min(fixed, elapsedNs(launch(folder, each, "fixed")));
      slow = Math.min(slow, elapsedNs(launch(folder, each, "slow")));
      stated = Math.min(stated, statedNs(folder, each));
    }
    double factor = stated / (slow - fixed);
    System.out.printf(
        Locale.ROOT,
        "| `%s` | %s | %.0f ms | %.0f ms | %.2f |%n",
        each.rule,
        each.cuda ? "stand-in" : "PoCL",
        stated / 1e6,
        (slow - fixed) / 1e6,
        factor);
    return factor <= MAX_FACTOR && factor >= 1 / MAX_FACTOR;
  }

  private static long statedNs(Path folder, Case each) {
    launch(folder, each, "slow").agent(ClStack.SKIP).run().succeeded();
    return Report.in(folder).findings().stream()
        .filter(finding -> finding.rule().equals(each.rule))
        .filter(finding -> !finding.evidence().contains("at start-up"))
        .mapToLong(Report.Finding::costNs)
        .sum();
  }

  private static double elapsedNs(Launch launch) {
    return launch.run().succeeded().figures().get("elapsed_ns");
  }

  private static Launch launch(Path folder, Case each, String twin) {
    boolean hot = each.rule.equals("throttled") && twin.equals("slow");
    return each.cuda
        ? new Launch(folder, CudaMistakes.class, each.rule, twin, each.rounds)
            .onStandIn("pageable 5", hot ? "nvml throttle 0\nthrottled-kernels 1.65" : "")
        : new Launch(folder, OpenClMistakes.class, each.rule, twin, each.rounds);
  }
}
