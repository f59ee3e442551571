package dev.gpuagent.model;

/** What a device operation does. */
public enum OperationKind implements Labelled {
  KERNEL,
  COPY,
  FILL,
  OTHER;

  /** Whether its bytes over its time are a rate. Mapping a buffer may move none of them. */
  public boolean movesBytes() {
    return this == COPY || this == FILL;
  }
}
