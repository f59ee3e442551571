package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RecordingAnalysis;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import java.util.List;
import java.util.Random;

/** Runs made-up tests and benchmarks on a made-up GPU. docs/internals/diff.md lists its noise. */
final class NoisyMachine {
  /** Each round uploads, launches, reads back, and computes on the host. */
  static final class Case implements Cloneable {
    String name;
    String kernel;
    int rounds;

    /** If it is not 0, the case repeats for so long. */
    long lengthNs;

    double launches;
    double kernelNs;

    /** Each launch has one of so many sizes, and takes a time in proportion. */
    int sizes;

    double bytes;
    double hostNs;

    Case copy() {
      try {
        return (Case) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private final Random random;
  private final double jitter;
  private final double tailShare;
  private final double stallsPerNs;

  // Drawn anew for each run.
  private double drift;
  private double hostFactor;

  NoisyMachine(Random random) {
    this.random = random;
    jitter = random.nextDouble(0.005, 0.04);
    tailShare = random.nextDouble(0.03);
    stallsPerNs = random.nextBoolean() ? 0 : 2e-9;
  }

  Profile run(List<Case> cases) {
    drift = random.nextDouble(0.975, 1.025);
    hostFactor = between(0.75, 1.33);
    Script script = new Script();
    script.copy(1, 1 << 20, copyNs(1 << 20), "pageable", true);
    for (Case each : cases) {
      if (each.lengthNs > 0) {
        Case cold = each.copy();
        cold.name += RangePaths.WARM_UP;
        cold.lengthNs = 20 * MS;
        cold.kernelNs *= between(1, 3);
        run(cold, script);
      }
      run(each, script);
    }
    // The gate needs no findings, which would take most of the time.
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    RecordingAnalysis part = analysis.begin(script.process);
    script.events.forEach(part::count);
    part.end(true);
    return analysis.result();
  }

  boolean stalls() {
    return stallsPerNs > 0;
  }

  /** Evenly on a logarithmic scale. */
  double between(double least, double most) {
    return least * Math.pow(most / least, random.nextDouble());
  }

  private void run(Case each, Script script) {
    script.inRange(each.name).javaCode(MS);
    long endNs = script.nowNs() + each.lengthNs;
    double ownDrift = drift * random.nextDouble(0.995, 1.005);
    int launched = 0;
    for (int round = 1;
        each.lengthNs > 0 ? script.nowNs() < endNs : round <= each.rounds;
        round++) {
      script.copy(10, (long) each.bytes, copyNs(each.bytes), "pageable", true);
      for (; launched < round * each.launches - 1e-9; launched++) {
        int size = 1 + launched * 7 % each.sizes;
        double cold = launched == 0 ? between(1, 1.5) : 1;
        script.launchSized(
            11, each.kernel, size, 256, noisy(each.kernelNs * size * ownDrift * cold));
      }
      script.copy(12, 8, copyNs(8), "pageable", true);
      script.javaCode((long) (each.hostNs * hostFactor * Math.exp(0.2 * random.nextGaussian())));
      if (random.nextDouble() < each.hostNs * 2e-9) {
        script.javaCode((long) between(MS, 10 * MS));
      }
    }
  }

  private long copyNs(double bytes) {
    return noisy(2 * US + bytes / 10 * Math.sqrt(hostFactor));
  }

  private long noisy(double ns) {
    double tail = random.nextDouble() < tailShare ? between(1.2, 3) : 1;
    double stallNs = random.nextDouble() < ns * stallsPerNs ? between(200 * US, 2 * MS) : 0;
    return (long) (ns * Math.exp(jitter * random.nextGaussian()) * tail + stallNs);
  }
}
