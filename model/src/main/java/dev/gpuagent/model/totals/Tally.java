package dev.gpuagent.model.totals;

/** How often a call was made or something was lost. */
final class Tally implements Section.Sums<Tally> {
  /** Failures and losses keep their place and their words longer than any work. */
  private static final long TROUBLE_WEIGHT = 1L << 40;

  long count;
  long hostNs;
  long latestNs = Long.MIN_VALUE;
  private final boolean trouble;

  Tally(boolean trouble) {
    this.trouble = trouble;
  }

  @Override
  public void add(Tally other) {
    count += other.count;
    hostNs += other.hostNs;
    latestNs = Math.max(latestNs, other.latestNs);
  }

  @Override
  public long weight() {
    return trouble ? TROUBLE_WEIGHT : 0;
  }
}
