package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.PartSink;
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
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Trace files that are read as one. Those of one host may share a device, so they are read side by
 * side in order of time. Hosts are read one after another, so memory does not follow their number.
 */
public final class TraceSet {
  private static final int MAX_OPENED_AHEAD = 256;

  private final List<Section> sections = new ArrayList<>();
  private final List<TraceException> skipped = new ArrayList<>();
  private final Set<Path> cutFiles = new LinkedHashSet<>();

  private final Map<PartId, Path> begun = new LinkedHashMap<>();

  /** By recording, its folded parts. */
  private final Map<Long, List<ProcessInfo>> folds = new HashMap<>();

  private record PartId(long key, int part) {}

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
    sections.sort(
        Comparator.comparing(
            Section::first,
            Comparator.comparingLong(ProcessInfo::wallClockStartNs)
                .thenComparingInt(ProcessInfo::part)));
    Map<String, Integer> hostOrder = new HashMap<>();
    sections.forEach(section -> hostOrder.putIfAbsent(section.first().host(), hostOrder.size()));
    sections.sort(
        Comparator.comparing(section -> requireNonNull(hostOrder.get(section.first().host()))));
  }

  /** Whether {@code merge} wrote the file. */
  public static boolean isMerged(Path file) throws IOException {
    ProcessInfo first = headerOf(file);
    return first != null && first.mergeShiftNs() != null;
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

  /** The files in which {@link #read} found a recording without its end. */
  public List<Path> cutFiles() {
    return List.copyOf(cutFiles);
  }

  /** The files that {@link #read} found without the one before them in their recording. */
  public List<Path> orphans() {
    return begun.entrySet().stream()
        .filter(
            entry ->
                entry.getKey().part > 0
                    && !begun.containsKey(new PartId(entry.getKey().key, entry.getKey().part - 1))
                    && !isFolded(entry.getKey().key, entry.getKey().part - 1))
        .map(Map.Entry::getValue)
        .distinct()
        .toList();
  }

  /**
   * Reads everything, and tells {@code progress} the share that is done. What a sink throws as an
   * {@link UncheckedIOException} comes out unwrapped.
   */
  public void read(Function<ProcessInfo, PartSink> sinks, DoubleConsumer progress)
      throws IOException {
    double totalBytes = sections.stream().mapToLong(Section::size).sum();
    long doneBytes = 0;
    begun.clear();
    folds.clear();
    Map<Section, TraceReader> ahead = new HashMap<>();
    Deque<Section> unopened = new ArrayDeque<>(sections);
    PriorityQueue<Open> open =
        new PriorityQueue<>(Comparator.comparingLong(next -> next.reader.wallClockNs()));
    try {
      openAhead(unopened, ahead, sinks);
      while (!open.isEmpty() || !unopened.isEmpty()) {
        Open next;
        if (isDue(unopened.peek(), open)) {
          Section section = unopened.remove();
          TraceReader reader = ahead.remove(section);
          next =
              new Open(
                  section, reader != null ? reader : section.open(onlyOnce(section.file(), sinks)));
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
          cutFiles.add(next.section.file());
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
      for (TraceReader left : ahead.values()) {
        left.close();
      }
    }
  }

  /**
   * A running agent may fold its oldest files away while they wait for their turn, but an open file
   * stays readable. The newest comes first, so one that is gone by then is in the oldest's totals.
   */
  private void openAhead(
      Deque<Section> unopened,
      Map<Section, TraceReader> ahead,
      Function<ProcessInfo, PartSink> sinks)
      throws TraceException {
    Set<Long> rotated =
        sections.stream()
            .map(Section::first)
            .filter(first -> first.part() > 0)
            .map(ProcessInfo::key)
            .collect(Collectors.toSet());
    List<Section> files =
        sections.stream()
            .filter(section -> rotated.contains(section.first().key()))
            .limit(MAX_OPENED_AHEAD)
            .toList();
    for (int i = files.size() - 1; i >= 0; i--) {
      Section section = files.get(i);
      try {
        ahead.put(section, section.open(onlyOnce(section.file(), sinks)));
      } catch (TraceException e) {
        if (Files.exists(section.file())) {
          throw e;
        }
        unopened.remove(section);
      }
    }
  }

  private boolean isFolded(long key, int part) {
    return folds.getOrDefault(key, List.of()).stream()
        .anyMatch(fold -> part > fold.part() && part <= fold.lastPart());
  }

  /**
   * A merged trace beside one of its inputs would count that input twice. So would a part that was
   * folded, and not yet deleted when its process was killed.
   */
  private Function<ProcessInfo, PartSink> onlyOnce(
      Path file, Function<ProcessInfo, PartSink> sinks) {
    return process -> {
      if (isFolded(process.key(), process.part())) {
        return Section.NOWHERE;
      }
      if (process.folded() != null) {
        folds.computeIfAbsent(process.key(), key -> new ArrayList<>()).add(process);
      }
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
