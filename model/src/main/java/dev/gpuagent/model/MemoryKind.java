package dev.gpuagent.model;

/** Where allocated memory lies. */
public enum MemoryKind implements Labelled {
  DEVICE,
  /** It moves between the device and the host: CUDA's managed memory, SVM and shared USM. */
  MANAGED,
  /** The host's, locked for a device. */
  PINNED,
  /** A framework's buffer. It lies in memory that counts as one of the other kinds too. */
  POOLED;

  /** The kind with whose total it has its peak. */
  public MemoryKind total() {
    return this == MANAGED ? DEVICE : this;
  }
}
