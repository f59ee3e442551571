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

  /** How far two runs of one program differ at best. */
  private static final double NOISE = 0.02;

  /** The rounds make a saving long enough to measure. The scenario is the slow twin's alone. */
  private record Case(String pattern, boolean cuda, int rounds, String remark, String scenario) {
    Case(String pattern, boolean cuda, int rounds) {
      this(pattern, cuda, rounds, "", "");
    }

    String rule() {
      return pattern.equals("spills") ? "low-occupancy" : pattern;
    }
  }

  private static final String HOT = "nvml throttle 0\nthrottled-kernels 1.65\n";

  private static final List<Case> CASES =
      List.of(
          new Case("alloc-in-loop", true, 1),
          new Case("alloc-in-loop", false, 30),
          new Case("repeated-compile", false, 3),
          new Case("tiny-kernels", true, 15),
          new Case("sync-per-launch", true, 1),
          new Case("sync-per-launch", false, 2),
          new Case("blocking-copy", true, 1),
          new Case("blocking-copy", false, 2),
          new Case("small-copies", true, 20),
          new Case("small-copies", false, 40),
          new Case("pageable-copy", true, 20),
          new Case("repeated-upload", true, 5),
          new Case("repeated-upload", false, 2),
          new Case("small-groups", true, 4),
          new Case("small-groups", false, 5),
          new Case("small-grid", true, 4),
          new Case("small-grid", false, 2),
          new Case("low-occupancy", true, 4),
          new Case("spills", true, 4, ", spills", ""),
          new Case("throttled", true, 40, "", HOT),
          new Case("throttled", true, 40, ", a moving clock", HOT + "nvml throttle-swing 330 700"),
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
      if (chosen.isEmpty() || chosen.contains(each.rule())) {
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
    boolean upperBound = false;
    for (int run = 0; run < RUNS; run++) {
      fixed = Math.min(fixed, elapsedNs(launch(folder, each, "fixed")));
      slow = Math.min(slow, elapsedNs(launch(folder, each, "slow")));
      List<Report.Finding> findings = findings(folder, each);
      stated = Math.min(stated, findings.stream().mapToLong(Report.Finding::costNs).sum());
      upperBound |= findings.stream().anyMatch(Report.Finding::upperBound);
    }
    double factor = stated / (slow - fixed);
    boolean kept =
        upperBound ? factor >= 1 - NOISE : factor <= MAX_FACTOR && factor >= 1 / MAX_FACTOR;
    System.out.printf(
        Locale.ROOT,
        "| `%s`%s | %s | %s%.0f ms | %.0f ms | %.2f%s |%n",
        each.rule(),
        each.remark,
        each.cuda ? "stand-in" : "PoCL",
        upperBound ? "up to " : "",
        stated / 1e6,
        (slow - fixed) / 1e6,
        factor,
        kept ? "" : ", missed");
    return kept;
  }

  private static List<Report.Finding> findings(Path folder, Case each) {
    launch(folder, each, "slow").agent(ClStack.SKIP).run().succeeded();
    return Report.in(folder).findings().stream()
        .filter(finding -> finding.rule().equals(each.rule()))
        .filter(finding -> !finding.evidence().contains("at start-up"))
        .toList();
  }

  private static double elapsedNs(Launch launch) {
    return launch.run().succeeded().figures().get("elapsed_ns");
  }

  private static Launch launch(Path folder, Case each, String twin) {
    return each.cuda
        ? new Launch(folder, CudaMistakes.class, each.pattern, twin, each.rounds)
            .onStandIn(CudaMistakes.SCENARIO, twin.equals("slow") ? each.scenario : "")
        : new Launch(folder, OpenClMistakes.class, each.pattern, twin, each.rounds);
  }
}
