package dev.gpuagent.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What held memory is summed by. Each byte is in one stack's sum. The other scopes hold the same
 * bytes again, as the peak of a sum does not follow from those of its parts.
 */
public record Holder(
    Scope scope, Device device, MemoryKind kind, CallPath path, @Nullable String range) {

  /** Which allocations it stands for. */
  public enum Scope implements Labelled {
    /** Those of one stack. */
    STACK,
    /** Those of one call site. The path has no more than that. */
    LINE,
    /** Those in a range, and in the ranges within it. */
    RANGE,
    /** All whose kind has this {@link MemoryKind#total}. */
    ALL
  }

  public static Holder ofStack(Device device, MemoryKind kind, CallPath path) {
    return new Holder(Scope.STACK, device, kind, path, null);
  }

  /** For a stack's: that of its line. */
  public Holder line(SiteRules rules) {
    Frame site = rules.callSite(path);
    CallPath line = site == null ? CallPath.NONE : new CallPath(List.of(site, Frame.OTHER_STACKS));
    return new Holder(Scope.LINE, device, kind, line, null);
  }

  public Holder within(String outerRange) {
    return new Holder(Scope.RANGE, device, kind, CallPath.NONE, outerRange);
  }

  public Holder all() {
    return new Holder(Scope.ALL, device, kind.total(), CallPath.NONE, null);
  }
}
