package dev.gpuagent.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a kernel was launched: its sizes and its attributes. */
public record Geometry(@Nullable Dim3 grid, @Nullable Dim3 block, List<Attribute> attributes) {
  /** Null for what is no kernel, or tells nothing of itself. */
  public static @Nullable Geometry of(Operation operation) {
    Work work = operation.work();
    List<Attribute> attributes = Extras.without(operation.attributes());
    return work.kind() != OperationKind.KERNEL || (work.grid() == null && attributes.isEmpty())
        ? null
        : new Geometry(work.grid(), work.block(), attributes);
  }
}
