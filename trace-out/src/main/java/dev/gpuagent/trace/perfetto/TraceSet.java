package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Trace files that are read as one. Those of one host may share a device, so they are read side by
 * side in order of time. Hosts are read one after another, so memory does not follow their number.
 */
public final class TraceSet {
  private static final int OPENED_AHEAD = 256;

  private final List<Section> sections = new ArrayList<>();
  private final List<TraceException> skipped = new ArrayList<>();

  private record Open(Section section, TraceReader reader) {}

  /** Takes files, and folders whose {@code .pftrace} files count at any depth. */
  public TraceSet(List<Path> paths) throws IOException {
    Set<Path> seen = new HashSet<>();
    List<Section> wholeFiles = new ArrayList<>();
    for (Path path : paths) {
      for (Path file : filesAt(path)) {
        try {
          Section whole = Section.whole(file);
          if (seen.add(realPathOf(file))) {
            wholeFiles.add(whole);
          }
        } catch (IOException e) {
          if (e instanceof TraceException trace && trace.isWithoutEvents()) {
            skipped.add(trace);
          } else if (file.equals(path) || Files.exists(file)) {
            throw e;
          }
        }
      }
    }
    for (Section whole : wholeFiles) {
      sections.addAll(wholeFiles.size() > 1 ? whole.split() : List.of(whole));
    }
    if (sections.isEmpty() && !skipped.isEmpty()) {
      throw skipped.get(0);
    }
    sections.sort(Comparator.comparingInt(section -> section.first().part()));
    sections.sort(Comparator.comparingLong(section -> section.first().wallClockStartNs()));
    Map<String, Integer> hostOrder = new HashMap<>();
    sections.forEach(section -> hostOrder.putIfAbsent(section.first().host(), hostOrder.size()));
    sections.sort(
        Comparator.comparing(section -> requireNonNull(hostOrder.get(section.first().host()))));
  }

  /** That of the file's first part. Null if it is no trace. */
  public static @Nullable ProcessInfo headerOf(Path file) throws IOException {
    try {
      return Section.whole(file).first();
    } catch (TraceException notATrace) {
      return null;
    }
  }

  public List<Path> files() {
    return sections.stream().map(Section::file).distinct().toList();
  }

  /** Why files were left out: one process that died at once must not hide the others. */
  public List<TraceException> skipped() {
    return List.copyOf(skipped);
  }

  /**
   * Reads everything, and tells {@code progress} the share that is done. What a sink throws as an
   * {@link UncheckedIOException} comes out unwrapped.
   *
   * @return a warning for each file that is cut, or lacks a neighbour in its recording
   */
  public List<String> read(PartSinks sinks, DoubleConsumer progress) throws IOException {
    double totalBytes = sections.stream().mapToLong(Section::size).sum();
    long doneBytes = 0;
    Coverage coverage = new Coverage(sinks, skipped.size());
    Map<Section, TraceReader> readers = new HashMap<>();
    Deque<Section> waiting = new ArrayDeque<>(sections);
    PriorityQueue<Open> open =
        new PriorityQueue<>(Comparator.comparingLong(next -> next.reader.wallClockNs()));
    try {
      openAhead(waiting, readers, coverage);
      while (!open.isEmpty() || !waiting.isEmpty()) {
        Section section = isDue(waiting.peek(), open) ? waiting.remove() : open.remove().section;
        TraceReader reader = readers.get(section);
        if (reader == null) {
          reader = section.open(coverage.of(section.file()));
          readers.put(section, reader);
        }
        doneBytes -= reader.bytesRead();
        if (reader.readChunk()) {
          open.add(new Open(section, reader));
        } else {
          readers.remove(section);
          reader.close();
        }
        doneBytes += reader.bytesRead();
        progress.accept(doneBytes / totalBytes);
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } finally {
      for (TraceReader left : readers.values()) {
        left.close();
      }
    }
    List<Coverage.Lack> lacks = coverage.lacks();
    lacks.forEach(lack -> sinks.lacks(lack.part(), lack.reason()));
    return lacks.stream().map(Coverage.Lack::warning).distinct().toList();
  }

  /**
   * A running agent may fold its oldest files away while they wait for their turn, but an open file
   * stays readable. The newest comes first, so one that is gone by then is in the oldest's totals.
   */
  private void openAhead(
      Deque<Section> waiting, Map<Section, TraceReader> readers, Coverage coverage)
      throws TraceException {
    Set<Long> rotated =
        sections.stream()
            .map(Section::first)
            .filter(first -> first.part() > 0)
            .map(ProcessInfo::key)
            .collect(Collectors.toSet());
    List<Section> files =
        sections.stream().filter(section -> rotated.contains(section.first().key())).toList();
    for (int i = Math.min(OPENED_AHEAD, files.size()) - 1; i >= 0; i--) {
      Section section = files.get(i);
      try {
        readers.put(section, section.open(coverage.of(section.file())));
      } catch (TraceException e) {
        if (Files.exists(section.file())) {
          throw e;
        }
        waiting.remove(section);
      }
    }
  }

  /** A recording's next file waits until the one before it has ended. */
  private static boolean isDue(@Nullable Section section, PriorityQueue<Open> open) {
    return section != null
        && (open.isEmpty()
            || (section.first().host().equals(open.element().section.first().host())
                && section.first().wallClockStartNs() <= open.element().reader.wallClockNs()
                && open.stream()
                    .noneMatch(other -> other.section.first().key() == section.first().key())));
  }

  /** A file under /proc/PID/root has none that this process can see. */
  private static Path realPathOf(Path file) throws IOException {
    try {
      return file.toRealPath();
    } catch (NoSuchFileException inAnotherNamespace) {
      return file.toAbsolutePath().normalize();
    }
  }

  private static List<Path> filesAt(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        path,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (file.toString().matches("(?is).*\\.pftrace(\\.gz)?") && Files.isRegularFile(file)) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws TraceException {
            // A running agent deletes files.
            if (e instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw new TraceException(path, "cannot be read: " + Text.reason(e));
          }
        });
    if (files.isEmpty()) {
      throw new TraceException(path, "is a folder with no .pftrace file");
    }
    files.sort(null);
    return files;
  }
}
