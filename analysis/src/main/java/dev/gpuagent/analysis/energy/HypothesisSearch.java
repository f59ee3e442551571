package dev.gpuagent.analysis.energy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the sensor's lag and window, and how overlapping work adds up, from the best fit. */
final class HypothesisSearch {
  private static final long COARSE_STEP_NS = 8_000_000;
  private static final long BRIEF_WINDOW_NS = 50_000_000;
  private static final long FINEST_STEP_NS = 250_000;

  /** A periodic load fits many lags, so each such distance from the expected one costs a point. */
  private static final double LAG_PER_POINT_NS = 25e6;

  /** About how well the readings' own times fix the length of an epoch. */
  private static final double SKEW_SPREAD_NS = 2e6;

  private static final double OTHER_WINDOW_POINTS = 20;
  private static final int LEAST_TICKS_FOR_A_BEAT = 20;
  private static final int MAX_RIVALS = 12;
  private static final double IMPLAUSIBLE_POINTS = 10;
  private static final List<Double> ADDITIVITIES = List.of(1.0, 0.75, 0.5, 0.25, 0.0);

  /** A fit, and how likely it is beside the best one, which has 1. */
  record Rival(PowerFit fit, double likelihood) {}

  private final Epoch epoch;
  private final PowerPrior prior;
  private final long expectedLagNs;
  private final Map<Hypothesis, PowerFit> fits = new LinkedHashMap<>();

  HypothesisSearch(Epoch epoch, PowerPrior prior, long expectedLagNs) {
    this.epoch = epoch;
    this.prior = prior;
    this.expectedLagNs = expectedLagNs;
  }

  /** The fits that the readings do not rule out, best first. */
  List<Rival> plausibleFits() {
    Hypothesis start = new Hypothesis(epoch.windowsNs.get(0), expectedLagNs, 1);
    attempt(start);
    if (!epoch.curves.columns.isEmpty()) {
      varyAdditivity();
      double additivity = best().hypothesis().additivity();
      for (long windowNs : epoch.windowsNs) {
        List<PowerFit> coarse = new ArrayList<>();
        boolean brief = windowNs > 0 && windowNs < BRIEF_WINDOW_NS;
        long stepNs = brief ? COARSE_STEP_NS / 2 : COARSE_STEP_NS;
        for (long lagNs = Epoch.MIN_LAG_NS; lagNs <= Epoch.MAX_LAG_NS; lagNs += stepNs) {
          coarse.add(attempt(new Hypothesis(windowNs, lagNs, additivity)));
        }
        // Between two coarse lags, the true window may fit worse than a longer one.
        refine(best(coarse).hypothesis());
      }
      refine(best().hypothesis().withBeat(Beat.STAMPED));
      if (epoch.ticks.size() >= LEAST_TICKS_FOR_A_BEAT) {
        refine(best().hypothesis().withBeat(Beat.RIGID));
      }
      varyAdditivity();
    }
    return rivals();
  }

  /** Where the readings rule little out, a few fits stand for the many, which saves time. */
  private List<Rival> rivals() {
    PowerFit best = best();
    double bestPoints = points(best, best.persistence());
    List<Rival> all = new ArrayList<>();
    for (PowerFit fit : fits.values()) {
      double behind = points(fit, best.persistence()) - bestPoints;
      if (!fit.equals(best) && behind < IMPLAUSIBLE_POINTS) {
        all.add(new Rival(fit, Math.exp(-Math.max(0, behind) / 2)));
      }
    }
    all.sort(Comparator.comparingDouble(rival -> -rival.likelihood));
    List<Rival> few = new ArrayList<>(List.of(new Rival(best, 1)));
    int stride = all.size() / MAX_RIVALS + 1;
    for (int i = 0; i < all.size(); i += stride) {
      double likelihood = all.stream().skip(i).limit(stride).mapToDouble(Rival::likelihood).sum();
      few.add(new Rival(all.get(i).fit, likelihood));
    }
    return few;
  }

  /** The work dates the ticks better than the sampler can, and a short window needs that. */
  private void refine(Hypothesis start) {
    Hypothesis found = start;
    for (long stepNs = COARSE_STEP_NS / 2; stepNs >= FINEST_STEP_NS; stepNs /= 2) {
      found = bestAround(found, stepNs, 0);
      if (found.beat() == Beat.RIGID) {
        found = bestAround(found, 0, stepNs);
      }
    }
  }

  private Hypothesis bestAround(Hypothesis middle, long lagStepNs, long skewStepNs) {
    return best(List.of(
            attempt(middle),
            attempt(middle.shifted(-lagStepNs, -skewStepNs)),
            attempt(middle.shifted(lagStepNs, skewStepNs))))
        .hypothesis();
  }

  private void varyAdditivity() {
    if (epoch.curves.overlapping) {
      Hypothesis found = best().hypothesis();
      ADDITIVITIES.forEach(additivity -> attempt(found.withAdditivity(additivity)));
    }
  }

  private PowerFit attempt(Hypothesis hypothesis) {
    return fits.computeIfAbsent(hypothesis, untried -> PowerFit.of(epoch, prior, untried));
  }

  private PowerFit best() {
    return best(fits.values());
  }

  private PowerFit best(Collection<PowerFit> among) {
    double persistence =
        among.stream()
            .min(Comparator.comparingDouble(PowerFit::variance))
            .orElseThrow()
            .persistence();
    return among.stream()
        .min(Comparator.comparingDouble(fit -> points(fit, persistence)))
        .orElseThrow();
  }

  /** Minus twice the logarithm of the likelihood, but for a constant. */
  private double points(PowerFit fit, double persistence) {
    Hypothesis hypothesis = fit.hypothesis();
    boolean likeliestWindow = hypothesis.windowNs() == epoch.windowsNs.get(0);
    return epoch.fitted.length / persistence * Math.log(fit.variance())
        + fit.priorMisfit()
        + (double) Math.abs(hypothesis.lagNs() - expectedLagNs) / LAG_PER_POINT_NS
        + Math.pow((double) hypothesis.skewNs() / SKEW_SPREAD_NS, 2)
        + (likeliestWindow ? 0 : OTHER_WINDOW_POINTS);
  }
}
