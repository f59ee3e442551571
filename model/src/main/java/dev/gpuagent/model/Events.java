package dev.gpuagent.model;

/** What can be asked of any event. */
public final class Events {
  private Events() {}

  /** The latest moment that the event speaks of, or {@code otherwise} if it has no time. */
  public static long timeOf(Event event, long otherwise) {
    if (event instanceof Call call) {
      return call.endNs();
    } else if (event instanceof UnattributedWork work) {
      return work.operation().endNs();
    } else if (event instanceof SensorSample sample) {
      return sample.timeNs();
    } else if (event instanceof TimelineGap omission) {
      return omission.endNs();
    }
    return otherwise;
  }

  /** How many operations it accounts for, timed or not. */
  public static long operationsIn(Event event) {
    if (event instanceof Call call) {
      return call.operations().size();
    } else if (event instanceof OperationTotals totals) {
      return totals.count();
    } else if (event instanceof Loss loss) {
      return loss.kind().countsOperations() ? loss.count() : 0;
    }
    return event instanceof UnattributedWork ? 1 : 0;
  }
}
