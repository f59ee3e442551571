package dev.gpuagent.model;

import java.util.Locale;

/** An enum whose constants are spelled in traces, reports and options. */
public interface Labelled {
  String name();

  default String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
