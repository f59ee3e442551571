package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * Counts what is missing from the recording, and says why.
 *
 * @param place whose figures lack it, where that is known
 */
public record Loss(long timeNs, Kind kind, String reason, long count, @Nullable Place place)
    implements Event {
  /** Begins the reason of a fault after which a device that looks idle may have been at work. */
  public static final String UNSEEN_WORK = "unseen work: ";

  public Loss(long timeNs, Kind kind, String reason, long count) {
    this(timeNs, kind, reason, count, null);
  }

  /** The path that launched the work, and what it was. */
  public record Place(CallPath path, OperationKind kind, String name) {}

  /** How much is known of what was lost. */
  public enum Kind implements Labelled {
    /** The call is in the trace, but its device time is not. */
    UNTIMED,
    /** Nothing of it is in the trace. */
    DROPPED,
    /** Something other than operations, which the reason names, is not in the trace. */
    UNRECORDED,
    /** Why the recording is not complete. What that cost is counted under the other kinds. */
    FAULT;

    public boolean countsOperations() {
      return this == UNTIMED || this == DROPPED;
    }
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }

  @Override
  public long operationCount() {
    return kind.countsOperations() ? count : 0;
  }
}
