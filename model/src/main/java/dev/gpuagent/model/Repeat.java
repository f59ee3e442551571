package dev.gpuagent.model;

import java.util.List;

/** Whether an upload sent the same bytes to the same place as the one before. */
public enum Repeat implements Labelled {
  /** Or it is not known. */
  NO,
  /** Kernels have only read that place since. */
  UNCHANGED,
  /** No copy has changed that place since, and what kernels did with it cannot be seen. */
  UNLESS_WRITTEN;

  private static final String NAME = "repeat";

  /** Takes those of a call. */
  public static Repeat in(List<Attribute> attributes) {
    Attribute found = Attribute.find(attributes, NAME);
    return found == null ? NO : UNCHANGED.label().equals(found.text()) ? UNCHANGED : UNLESS_WRITTEN;
  }

  public Attribute attribute() {
    return Attribute.of(NAME, label());
  }
}
