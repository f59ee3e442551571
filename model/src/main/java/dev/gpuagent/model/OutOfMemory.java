package dev.gpuagent.model;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call that failed for want of memory, and who had the memory then.
 *
 * @param askedBytes 0 if the call does not tell
 * @param held all of that kind that the agent had seen allocated on the device
 * @param launches how many the program had made by then
 * @param shares the stacks that held most of it
 * @param usage null where no sensor tells
 */
public record OutOfMemory(
    long timeNs,
    long launches,
    CallPath path,
    @Nullable String range,
    Device device,
    MemoryKind kind,
    String call,
    String error,
    long askedBytes,
    Buffers held,
    List<Share> shares,
    @Nullable InUse usage)
    implements Event {

  /** So many lines are shown of the device's memory, and as many of a pool's. */
  private static final int LINES = 10;

  /** So many stacks are kept of each, so that a report can choose their lines anew. */
  private static final int STACKS = 50;

  /** What one stack held, and the age of its oldest buffer. */
  public record Share(CallPath path, MemoryKind kind, Buffers buffers, long ageNs) {
    public Share plus(Share more) {
      return new Share(path, kind, buffers.plus(more.buffers), Math.max(ageNs, more.ageNs));
    }
  }

  /** The largest of one kind, and the rest by line. */
  public static List<Share> fewer(List<Share> all, SiteRules rules) {
    List<Share> sorted = largestFirst(all.stream());
    List<Share> rest = sorted.stream().skip(STACKS).toList();
    return Stream.concat(sorted.stream().limit(STACKS), byLine(rest, rules).stream().limit(STACKS))
        .toList();
  }

  /** The lines that held most, the largest first, and then those of a pool. */
  public List<Share> holders(SiteRules rules) {
    List<Share> lines = byLine(shares, rules);
    return Stream.of(kind, MemoryKind.POOLED)
        .distinct()
        .flatMap(each -> lines.stream().filter(share -> share.kind == each).limit(LINES))
        .toList();
  }

  private static List<Share> byLine(List<Share> all, SiteRules rules) {
    Map<List<?>, Share> lines = new LinkedHashMap<>();
    for (Share share : all) {
      Frame site = rules.callSite(share.path);
      CallPath line = site == null ? CallPath.NONE : share.path.foldedTo(site);
      lines.merge(
          Arrays.asList(site, share.kind),
          new Share(line, share.kind, share.buffers, share.ageNs),
          Share::plus);
    }
    return largestFirst(lines.values().stream());
  }

  private static List<Share> largestFirst(Stream<Share> all) {
    return all.sorted(Comparator.comparingLong(share -> -share.buffers.bytes())).toList();
  }

  /**
   * The device's memory that was in use.
   *
   * @param ownBytes this process's part of it; null if the processes cannot be told apart
   */
  public record InUse(long usedBytes, @Nullable Long ownBytes) {}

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
