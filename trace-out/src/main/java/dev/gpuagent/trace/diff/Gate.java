package dev.gpuagent.trace.diff;

/** Tells a regression of more than {@code percent} from the noise between two runs. */
public record Gate(double percent) {
  private static final long MIN_GROWTH_NS = 100_000;
  private static final int MIN_SITE_COUNT = 5;
  private static final double MIN_SITE_SHARE = 0.02;
  private static final int STANDARD_ERRORS = 3;

  /** Noise only ever adds time, so either the fast operations or a clear excess must show it. */
  boolean fails(Change change) {
    Cost before = change.before();
    Cost after = change.after();
    double factor = 1 + percent / 100;
    double excessNs = after.gpuNs() - factor * before.gpuNs();
    return excessNs > 0
        && change.growthNs() >= MIN_GROWTH_NS
        && (after.undisturbedNs() > factor * before.undisturbedNs()
            || excessNs > STANDARD_ERRORS * Math.sqrt(before.variance() + after.variance()));
  }

  /** A site that is new, seldom run or slight is judged only as a part of the total. */
  boolean failsAtSite(Change site, Change total) {
    return site.before().count() > 0
        && site.after().count() >= MIN_SITE_COUNT
        && site.growthNs() >= MIN_SITE_SHARE * total.before().gpuNs()
        && fails(site);
  }
}
