package dev.gpuagent.model;

/** A number of allocations, and their size together. */
public record Buffers(long count, long bytes) {
  public static final Buffers NONE = new Buffers(0, 0);

  public Buffers plus(Buffers more) {
    return new Buffers(count + more.count, bytes + more.bytes);
  }

  public Buffers negated() {
    return new Buffers(-count, -bytes);
  }

  /** As "3.00 MiB in 2 buffers". */
  public String describe() {
    return Units.bytes(bytes) + " in " + Text.counted(count, "buffer", "buffers");
  }
}
