package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/** Calls that no other event holds, which came by one path and ended in one way. */
public record CallTotals(
    CallPath path, String name, @Nullable String error, long count, long hostNs) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
