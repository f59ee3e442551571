package dev.gpuagent.model;

import java.util.List;

/**
 * An operation's name, with whatever its API tells of it that the next launch is likely to share.
 */
public record Kernel(String name, List<Attribute> attributes) {
  public static Kernel named(String name) {
    return new Kernel(name, List.of());
  }
}
