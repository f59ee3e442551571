package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Trace files that are read as one. Those of one host may share a device, so they are read side by
 * side in order of time. Hosts are read one after another, so memory does not follow their number.
 */
public final class TraceSet {
  private final List<Member> members = new ArrayList<>();
  private final List<TraceException> skipped = new ArrayList<>();
  private final List<Path> cutFiles = new ArrayList<>();

  private record Member(Path file, ProcessInfo first, long size) {}

  private record PartId(long key, int part) {}

  private record Open(Member member, TraceReader reader) {}

  /** Takes files, and folders whose {@code .pftrace} files count at any depth. */
  public TraceSet(List<Path> paths) throws IOException {
    Set<Path> seen = new HashSet<>();
    for (Path path : paths) {
      for (Path file : filesAt(path)) {
        try {
          ProcessInfo first = headersInFirstChunk(file).get(0);
          if (seen.add(file.toRealPath())) {
            members.add(new Member(file, first, Files.size(file)));
          }
        } catch (TraceException e) {
          if (!e.isWithoutEvents()) {
            throw e;
          }
          skipped.add(e);
        }
      }
    }
    if (members.isEmpty() && !skipped.isEmpty()) {
      throw skipped.get(0);
    }
    members.sort(Comparator.comparingLong(member -> member.first.wallClockStartNs()));
    Map<String, Integer> hostOrder = new HashMap<>();
    members.forEach(member -> hostOrder.putIfAbsent(member.first.host(), hostOrder.size()));
    members.sort(
        Comparator.comparing(member -> requireNonNull(hostOrder.get(member.first.host()))));
  }

  public List<Path> files() {
    return members.stream().map(Member::file).toList();
  }

  /** Why files were left out: one process that died at once must not hide the others. */
  public List<TraceException> skipped() {
    return List.copyOf(skipped);
  }

  /** The files in which {@link #read} found a recording without its end. */
  public List<Path> cutFiles() {
    return List.copyOf(cutFiles);
  }

  /**
   * Reads everything, and tells {@code progress} the share that is done. What a sink throws as an
   * {@link UncheckedIOException} comes out unwrapped.
   */
  public void read(Function<ProcessInfo, PartSink> sinks, DoubleConsumer progress)
      throws IOException {
    double totalBytes = members.stream().mapToLong(Member::size).sum();
    long doneBytes = 0;
    Map<PartId, Path> begun = new HashMap<>();
    Deque<Member> unopened = new ArrayDeque<>(members);
    PriorityQueue<Open> open =
        new PriorityQueue<>(Comparator.comparingLong(next -> next.reader.wallClockNs()));
    try {
      while (!open.isEmpty() || !unopened.isEmpty()) {
        Open next;
        if (isDue(unopened.peek(), open)) {
          Member member = unopened.remove();
          next =
              new Open(member, new TraceReader(member.file, onlyOnce(member.file, begun, sinks)));
        } else {
          next = open.remove();
        }
        doneBytes -= next.reader.bytesRead();
        boolean more = false;
        try {
          more = next.reader.readChunk();
        } finally {
          if (more) {
            open.add(next);
          } else {
            next.reader.close();
          }
        }
        if (!more && !next.reader.isComplete()) {
          cutFiles.add(next.member.file);
        }
        doneBytes += next.reader.bytesRead();
        progress.accept(doneBytes / totalBytes);
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } finally {
      for (Open left : open) {
        left.reader.close();
      }
    }
  }

  /** A merged trace beside one of its inputs would count that input twice. */
  private static Function<ProcessInfo, PartSink> onlyOnce(
      Path file, Map<PartId, Path> begun, Function<ProcessInfo, PartSink> sinks) {
    return process -> {
      Path twin = begun.putIfAbsent(new PartId(process.key(), process.part()), file);
      if (twin != null) {
        throw new UncheckedIOException(
            new TraceException(
                file, "holds the same recording as " + twin + ": give only one of them"));
      }
      return sinks.apply(process);
    };
  }

  /** A recording's next file waits until the one before it has ended. */
  private static boolean isDue(@Nullable Member member, PriorityQueue<Open> open) {
    return member != null
        && (open.isEmpty()
            || (member.first.host().equals(open.element().member.first.host())
                && member.first.wallClockStartNs() <= open.element().reader.wallClockNs()
                && open.stream()
                    .noneMatch(other -> other.member.first.key() == member.first.key())));
  }

  private static List<Path> filesAt(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> tree = Files.walk(path)) {
      List<Path> files =
          tree.filter(
                  file ->
                      file.toString().toLowerCase(Locale.ROOT).endsWith(".pftrace")
                          && Files.isRegularFile(file))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new TraceException(path, "is a folder with no .pftrace file");
      }
      return files;
    } catch (UncheckedIOException e) {
      throw new TraceException(
          path, "cannot be read: " + Text.reason(requireNonNull(e.getCause())));
    }
  }

  private static List<ProcessInfo> headersInFirstChunk(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new TraceException(file, "is not a regular file");
    }
    List<ProcessInfo> headers = new ArrayList<>();
    PartSink nowhere =
        new PartSink() {
          @Override
          public void accept(Event event) {}

          @Override
          public void end(boolean complete) {}
        };
    try (TraceReader reader =
        new TraceReader(
            file,
            process -> {
              headers.add(process);
              return nowhere;
            })) {
      reader.readChunk();
    }
    return headers;
  }
}
