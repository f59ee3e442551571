package dev.gpuagent.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation's name, with whatever its API tells of it that the next launch is likely to share.
 */
public record Kernel(String name, List<Attribute> attributes) {
  public static Kernel named(String name) {
    return new Kernel(name, List.of());
  }

  // A record's own equals and hashCode cost tens of milliseconds to link, on the program's thread.
  @Override
  public int hashCode() {
    return name.hashCode() + (attributes.isEmpty() ? 0 : attributes.hashCode());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Kernel kernel
            && name.equals(kernel.name)
            && attributes.equals(kernel.attributes));
  }
}
