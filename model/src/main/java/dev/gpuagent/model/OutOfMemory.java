package dev.gpuagent.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call that failed for want of memory, and who had the memory then.
 *
 * @param askedBytes 0 if the call does not tell
 * @param held all of that kind that the agent had seen allocated on the device
 * @param shares the lines that held most of it, the largest first
 * @param usage null where no sensor tells
 */
public record OutOfMemory(
    long timeNs,
    CallPath path,
    @Nullable String range,
    Device device,
    MemoryKind kind,
    String call,
    String error,
    long askedBytes,
    Buffers held,
    List<Share> shares,
    @Nullable Usage usage)
    implements Event {

  /** So many shares are kept of the device's memory, and as many of a pool's. */
  public static final int SHARES = 10;

  /** What one line held, and the age of its oldest buffer. */
  public record Share(@Nullable String site, MemoryKind kind, Buffers buffers, long ageNs) {
    public Share plus(Share more) {
      return new Share(site, kind, buffers.plus(more.buffers), Math.max(ageNs, more.ageNs));
    }
  }

  /**
   * The device's memory that was in use.
   *
   * @param ownBytes this process's part of it; null if the processes cannot be told apart
   */
  public record Usage(long usedBytes, @Nullable Long ownBytes) {}

  /** What its process held beyond {@link #held}. Null if that is not known, as for the next. */
  public @Nullable Long unseenBytes() {
    Long own = usage == null ? null : usage.ownBytes;
    return own == null ? null : Long.valueOf(Math.max(0, own - held.bytes()));
  }

  public @Nullable Long othersBytes() {
    Long own = usage == null ? null : usage.ownBytes;
    return usage == null || own == null ? null : Long.valueOf(Math.max(0, usage.usedBytes - own));
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
