package dev.gpuagent.model;

import java.util.List;

/**
 * What a device drew in the time of a folded part, whose readings are gone. The part's {@link
 * OperationTotals} follow it, and hold the rest of the joules.
 *
 * @param untilNs the part's work after this time is left to the readings that follow
 * @param drawn all that the sensor read, with microjoules in the place of busy time
 * @param errorJoules that of all shares together, in which much of their own errors cancels
 * @param gapNs the time in which the sensor gave no readings
 * @param notes the doubts about it
 */
public record StoredEnergy(
    Device device,
    long untilNs,
    String source,
    List<Stretch> drawn,
    double idleJoules,
    double otherJoules,
    double errorJoules,
    long measuredNs,
    long gapNs,
    List<String> notes)
    implements Event {
  public static final double MICROJOULES = 1e6;

  public double joules() {
    return (double) drawn.stream().mapToLong(Stretch::busyNs).sum() / MICROJOULES;
  }

  /** As it reads under another id of its device, and on another clock. */
  public StoredEnergy on(Device other, long shiftNs) {
    return new StoredEnergy(
        other,
        untilNs + shiftNs,
        source,
        drawn.stream().map(stretch -> stretch.shifted(shiftNs)).toList(),
        idleJoules,
        otherJoules,
        errorJoules,
        measuredNs,
        gapNs,
        notes);
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
