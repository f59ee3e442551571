package dev.gpuagent.model;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a kernel was launched: its sizes and its attributes. */
public record Geometry(@Nullable Dim3 grid, @Nullable Dim3 block, List<Attribute> attributes) {
  // Attributes, in CUDA's words, and as Perfetto's compute view spells those that it shows.
  public static final String REGISTERS = "registers_per_thread";
  public static final String STATIC_SHARED = "shared_mem_static";
  public static final String DYNAMIC_SHARED = "shared_mem_dynamic";

  /** Of a multiprocessor, where the program has chosen how much it has. */
  public static final String SHARED_CAPACITY = "shared_mem_config_size";

  /** What OpenCL calls private memory. */
  public static final String LOCAL = "local_mem_per_thread";

  // What only OpenCL tells: the largest group that the kernel can have, and a group's lanes.
  public static final String MAX_GROUP = "max_group_size";
  public static final String GROUP_MULTIPLE = "group_size_multiple";

  /** Null for what is no kernel, or tells nothing of itself. */
  public static @Nullable Geometry of(Operation operation) {
    Work work = operation.work();
    List<Attribute> attributes = Extras.without(operation.attributes());
    return work.kind() != OperationKind.KERNEL || (work.grid() == null && attributes.isEmpty())
        ? null
        : new Geometry(work.grid(), work.block(), attributes);
  }

  /** Null if it lacks that attribute. */
  public @Nullable Long number(String name) {
    Attribute attribute = Attribute.find(attributes, name);
    return attribute == null ? null : attribute.number();
  }

  /** Of a block. Null if it is not known. */
  public @Nullable Long sharedBytes() {
    Long fixed = number(STATIC_SHARED);
    return fixed == null ? null : fixed + requireNonNullElse(number(DYNAMIC_SHARED), 0L);
  }

  /** Those of the whole launch; 0 if they are not known. Without a block, the grid counts them. */
  public long threads() {
    return threads(grid, block);
  }

  static long threads(@Nullable Dim3 grid, @Nullable Dim3 block) {
    return grid == null
        ? 0
        : new Dim3(grid.volume(), block == null ? 1 : block.volume(), 1).volume();
  }
}
