package dev.gpuagent.trace.model;

import org.jspecify.annotations.Nullable;

/** A named number or text on a call or an operation. It is a number when {@code text} is null. */
public record Attribute(String name, long number, @Nullable String text) {
  public static Attribute of(String name, long number) {
    return new Attribute(name, number, null);
  }

  public static Attribute of(String name, String text) {
    return new Attribute(name, 0, text);
  }
}
