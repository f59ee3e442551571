package dev.gpuagent.model;

/**
 * Where a thread that feeds a device was at a moment when that had no work.
 *
 * @param weightNs the time that it stands for: from one sample of the thread to the next
 */
public record StackSample(JavaThread thread, long timeNs, long weightNs, State state, CallPath path)
    implements Event {

  /** What the thread was doing. */
  public enum State implements Labelled {
    RUNNING,
    /** In the native code of a library, which its path ends in. */
    NATIVE,
    /** Asleep, parked, at a lock, or waiting for a socket or a pipe. */
    WAITING,
    /** In the agent's own code, as when that gets ready. */
    AGENT
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
