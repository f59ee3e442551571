package dev.gpuagent.model;

/** What a binding's method is for. */
public enum CallKind implements Labelled {
  LAUNCH,
  COPY,
  FILL,
  WAIT,
  COMPILE,
  ALLOCATE,
  RELEASE,
  /** A call that may launch anything: a library routine, a graph or a hooked method. */
  LIBRARY,
  OTHER;

  /** Whether its record tells an address or a hash, where others tell how long they waited. */
  public boolean hasNote() {
    return this == ALLOCATE || this == RELEASE || this == COMPILE;
  }

  /** What the device does for a call of this kind. */
  public OperationKind operation() {
    return switch (this) {
      case LAUNCH, LIBRARY -> OperationKind.KERNEL;
      case COPY -> OperationKind.COPY;
      case FILL -> OperationKind.FILL;
      default -> OperationKind.OTHER;
    };
  }
}
