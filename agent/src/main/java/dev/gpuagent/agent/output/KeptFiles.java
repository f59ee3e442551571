package dev.gpuagent.agent.output;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Log;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** Keeps a recording's files within the options {@code keep} and {@code disk}. */
final class KeptFiles {
  /** Windows refuses to replace or delete a file while someone reads it. */
  private static final long RETRY_NS = 500_000_000;

  private final TraceFiles files;
  private final Log log;
  private final long key;
  private final int keep;
  private final long maxHeapBytes;

  /** The most that the file of totals may take. Its temporary copy takes as much again. */
  private final int maxTotalsBytes;

  /** For all but that copy. */
  private final long maxBytes;

  private final Deque<Part> parts = new ConcurrentLinkedDeque<>();
  private long bytes;
  private @Nullable Fold fold;
  private List<Part> folding = List.of();

  /** Set while the fold is at work, so it stays set if a fault has spoiled that. */
  private boolean inStep;

  private long retryNs = System.nanoTime();

  /** Whether the first file holds totals in place of timeline. For any thread. */
  volatile boolean anyFolded;

  /** One file. */
  static final class Part {
    final int number;
    final Path path;

    /** Another than the path only if the user named a link. */
    final Path target;

    long bytes;
    boolean closed;
    volatile boolean written;

    Part(int number, Path path, Path target) {
      this.number = number;
      this.path = path;
      this.target = target;
    }
  }

  private final class CountingStream extends FilterOutputStream {
    private final Part part;
    private final boolean onDisk;

    CountingStream(OutputStream out, Part part) {
      super(out);
      this.part = part;
      onDisk = Files.isRegularFile(part.target);
    }

    @Override
    public void write(byte[] chunk, int offset, int length) throws IOException {
      int taken = onDisk ? length : 0;
      makeRoom(taken);
      out.write(chunk, offset, length);
      part.written = true;
      part.bytes += taken;
      bytes += taken;
    }

    @Override
    public void close() throws IOException {
      out.close();
      part.closed = true;
    }
  }

  KeptFiles(TraceFiles files, Options options, ProcessInfo process, Log log) {
    this.files = files;
    this.log = log;
    key = process.key();
    keep = options.keep;
    maxHeapBytes = Budget.Share.FOLD.of(options.memoryBytes);
    maxTotalsBytes = (int) Math.min(options.diskBytes / 8, maxHeapBytes);
    maxBytes = options.diskBytes - maxTotalsBytes;
  }

  /** A write to it first makes room, if it must. */
  OutputStream open(int number) throws IOException {
    OutputStream out = files.open(number);
    Part part = new Part(number, files.current(), files.target());
    OutputStream counting = new CountingStream(out, part);
    parts.add(part);
    return counting;
  }

  /** Those that hold anything, oldest first. For any thread. */
  List<Path> paths() {
    return parts.stream().filter(part -> part.written).map(part -> part.path).toList();
  }

  /** Deletes the files that are too many. They must be closed. */
  void prune() throws IOException {
    while (parts.size() > keep) {
      abandonFold();
      Files.deleteIfExists(parts.element().path);
      forget(parts.element());
      anyFolded = false;
    }
  }

  /** Whether the room that is left is needed for totals, until a fold is done. */
  boolean isNearlyFull() {
    return bytes > maxBytes / 16 * 15;
  }

  /**
   * Takes a short step in folding the oldest files, if it is time to. True if it has more to do.
   */
  boolean foldSome() {
    if ((fold == null && bytes < maxBytes / 4 * 3) || System.nanoTime() - retryNs < 0) {
      return false;
    }
    try {
      return step();
    } catch (IOException e) {
      log.warn("the oldest timeline cannot make room yet: " + Text.reason(e));
      retryNs = System.nanoTime() + RETRY_NS;
      return false;
    }
  }

  void abandonFold() throws IOException {
    Fold unfinished = fold;
    fold = null;
    if (unfinished != null) {
      unfinished.close();
    }
  }

  private void makeRoom(int moreBytes) throws IOException {
    while (bytes + moreBytes > maxBytes) {
      if (!step()) {
        throw new IOException("its totals alone need more than disk=");
      }
    }
  }

  /** False if there is nothing to fold. */
  private boolean step() throws IOException {
    if (inStep) {
      abandonFold();
    }
    if (fold == null) {
      folding = oldest();
      if (folding.isEmpty()) {
        return false;
      }
      fold = new Fold(key, folding, maxHeapBytes, maxTotalsBytes);
    }
    inStep = true;
    boolean more = fold.step();
    byte[] totals = more ? null : fold.content();
    inStep = false;
    if (!more) {
      replaceOldest(totals);
      fold = null;
    }
    return true;
  }

  /** Enough of them to be worth writing the totals anew. None if only the totals are closed. */
  private List<Part> oldest() {
    List<Part> oldest = new ArrayList<>();
    long timelineBytes = 0;
    for (Part part : parts) {
      if (!part.closed || timelineBytes >= maxBytes / 8) {
        break;
      }
      timelineBytes += oldest.isEmpty() && anyFolded ? 0 : part.bytes;
      oldest.add(part);
    }
    return anyFolded && oldest.size() == 1 ? List.of() : oldest;
  }

  /** It can be called again after any failure. */
  private void replaceOldest(byte @Nullable [] totals) throws IOException {
    Part first = folding.get(0);
    if (totals == null || !Files.isRegularFile(first.target, LinkOption.NOFOLLOW_LINKS)) {
      // Someone has moved it away, and the next one is the oldest.
      forget(first);
      anyFolded = false;
      return;
    }
    if (bytes + totals.length > maxBytes + maxTotalsBytes) {
      throw new IOException("its totals alone need more than disk=");
    }
    files.replace(first.target, totals);
    bytes += totals.length - first.bytes;
    first.bytes = totals.length;
    anyFolded = true;
    for (Part part : folding.subList(1, folding.size())) {
      Files.deleteIfExists(part.target);
      forget(part);
    }
    int last = folding.get(folding.size() - 1).number;
    log.detail("folded the files up to number " + last + " into " + totals.length + " bytes");
  }

  private void forget(Part part) {
    if (parts.remove(part)) {
      bytes -= part.bytes;
    }
  }
}
