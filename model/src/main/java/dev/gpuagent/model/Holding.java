package dev.gpuagent.model;

/**
 * What one holder has after some changes. Each replaces the one before.
 *
 * @param timeNs that of the last change
 * @param launches how many the program had made by then, which tells how far its work had come
 * @param leastBytes since the one before, as is the peak
 * @param atPeak what a stack had when the total of its kind was the highest so far
 * @param collected all that was released on a thread that serves the garbage collector
 */
public record Holding(
    Holder holder,
    long timeNs,
    long launches,
    Buffers live,
    long leastBytes,
    long peakBytes,
    long peakNs,
    Buffers atPeak,
    Buffers collected)
    implements Event {

  /** One that stands for both. */
  public Holding after(Holding earlier) {
    Holding higher = earlier.peakBytes >= peakBytes ? earlier : this;
    return new Holding(
        holder,
        timeNs,
        launches,
        live,
        Math.min(leastBytes, earlier.leastBytes),
        higher.peakBytes,
        higher.peakNs,
        atPeak,
        collected);
  }

  public Holding on(Device device) {
    Holder other = new Holder(holder.scope(), device, holder.kind(), holder.path(), holder.range());
    return new Holding(
        other, timeNs, launches, live, leastBytes, peakBytes, peakNs, atPeak, collected);
  }

  public Holding withPeak(long bytes, long atNs) {
    return new Holding(holder, timeNs, launches, live, leastBytes, bytes, atNs, atPeak, collected);
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
