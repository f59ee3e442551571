package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole Java stack, innermost frame first. Hashes once, as it keys a lookup for every call. */
public final class CallPath {
  /** Stands for a stack that was not taken. */
  public static final CallPath NONE = new CallPath(List.of());

  /** Stands for the stacks of lines that were not kept. */
  public static final CallPath OTHERS = new CallPath(List.of(Frame.OTHERS));

  private final List<Frame> frames;
  private final int hash;

  public CallPath(List<Frame> frames) {
    this.frames = List.copyOf(frames);
    this.hash = this.frames.hashCode();
  }

  /** Stands for it and the like through its call site, where they are not kept. */
  public CallPath foldedTo(Frame site) {
    return new CallPath(
        isInferred()
            ? List.of(Frame.INFERRED, site, Frame.OTHER_STACKS)
            : List.of(site, Frame.OTHER_STACKS));
  }

  /** With one more frame, as the innermost. */
  public CallPath under(Frame innermost) {
    List<Frame> all = new ArrayList<>(frames);
    all.add(0, innermost);
    return new CallPath(all);
  }

  /** The library of the native code that it ends in, if that is known. */
  public @Nullable String library() {
    return frames.isEmpty() ? null : frames.get(0).library();
  }

  public boolean isInferred() {
    return !frames.isEmpty() && frames.get(0).equals(Frame.INFERRED);
  }

  /** Whether it stands for stacks that were not kept. */
  public boolean isFolded() {
    return equals(OTHERS)
        || (!frames.isEmpty() && frames.get(frames.size() - 1).equals(Frame.OTHER_STACKS));
  }

  public List<Frame> frames() {
    return frames;
  }

  /** The frames that the innermost one like this has called, innermost first. */
  public List<Frame> inside(@Nullable Frame frame) {
    return frames.subList(0, frame == null ? 0 : Math.max(0, frames.indexOf(frame)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof CallPath path && hash == path.hash && frames.equals(path.frames));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return frames.toString();
  }
}
