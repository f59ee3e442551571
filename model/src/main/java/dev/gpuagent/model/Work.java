package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * What an operation was asked to do.
 *
 * @param grid the number of blocks or work groups
 * @param block the size of each
 */
public record Work(
    OperationKind kind, String name, long bytes, @Nullable Dim3 grid, @Nullable Dim3 block) {

  /** The name of a graph's launch where its nodes are not timed one by one. */
  public static final String GRAPH = "graph";

  /** How the name of a command buffer's run ends. */
  public static final String COMMAND_BUFFER = "command buffer";

  public static Work of(OperationKind kind, String name, long bytes) {
    return new Work(kind, name, bytes, null, null);
  }
}
