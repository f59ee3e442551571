package dev.gpuagent.model;

/** What a device operation does. */
public enum OperationKind implements Labelled {
  KERNEL,
  COPY,
  FILL,
  OTHER
}
