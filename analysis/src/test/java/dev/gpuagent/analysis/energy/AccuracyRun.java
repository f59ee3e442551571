package dev.gpuagent.analysis.energy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints the tables of docs/internals/energy.md that need no jar; see scripts/energy-accuracy. */
final class AccuracyRun {
  private AccuracyRun() {}

  /** Takes the number of runs per scenario, and the first seed. */
  public static void main(String[] args) throws IOException {
    print(
        "| scenario | worst site, median run | worst site, worst run | runs within 5%%"
            + " | by time, median run | by time, worst run | stated error, median | covers the truth |");
    print("|---|---|---|---|---|---|---|---|");
    for (Scenario scenario : Scenario.values()) {
      simulate(scenario, Integer.parseInt(args[0]), Integer.parseInt(args[1]));
    }
    if (System.getenv(RealTrace.FOLDER_VARIABLE) == null) {
      print("%nReal traces skipped: %s is not set.", RealTrace.FOLDER_VARIABLE);
      return;
    }
    print("%n| trace | external meter | attributed | off by | by time, off by |");
    print("|---|---|---|---|---|");
    for (RealTrace trace : RealTrace.values()) {
      Recording recording = trace.read();
      double truth = recording.truth.get(RealTrace.SITE);
      EnergyShare share = recording.attribute().shares().get(RealTrace.SITE);
      print(
          "| %s | %.0f J | %.0f +- %.0f J | %+.1f%% | %+.1f%% |",
          trace.name().replace('_', ' '),
          truth,
          share.joules(),
          share.errorJoules(),
          100 * (share.joules() / truth - 1),
          100 * (recording.shareByTime().get(RealTrace.SITE) / truth - 1));
    }
  }

  private static void simulate(Scenario scenario, int runs, int firstSeed) {
    List<Double> fitted = new ArrayList<>();
    List<Double> byTime = new ArrayList<>();
    List<Double> stated = new ArrayList<>();
    int sites = 0;
    int covered = 0;
    for (int seed = firstSeed; seed < firstSeed + runs; seed++) {
      Recording recording = scenario.record(seed);
      DeviceEnergy<String> energy = recording.attribute();
      fitted.add(recording.worstError(energy));
      byTime.add(recording.worstError(recording.shareByTime()));
      for (String site : recording.majorSites()) {
        stated.add(energy.shares().get(site).errorJoules() / recording.truth.get(site));
      }
      for (String site : recording.truth.keySet()) {
        sites++;
        covered += recording.covers(energy, site) ? 1 : 0;
      }
    }
    print(
        "| %s | %.1f%% | %.1f%% | %d of %d | %.0f%% | %.0f%% | %.1f%% | %.1f%% |",
        scenario.name().toLowerCase(Locale.ROOT).replace('_', ' '),
        percentAt(fitted, 0.5),
        percentAt(fitted, 1),
        fitted.stream().filter(error -> error <= 0.05).count(),
        runs,
        percentAt(byTime, 0.5),
        percentAt(byTime, 1),
        percentAt(stated, 0.5),
        100.0 * covered / sites);
  }

  private static double percentAt(List<Double> parts, double quantile) {
    return 100 * parts.stream().sorted().toList().get((int) (quantile * (parts.size() - 1)));
  }

  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
