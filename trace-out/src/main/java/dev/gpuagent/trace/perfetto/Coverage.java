package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Loss;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Follows which parts of each recording have been read, so that none counts twice or is missed. */
final class Coverage {
  /**
   * Something that a recording lacks beside one of its parts: for its figures, and for a warning.
   */
  record Lack(ProcessInfo part, String reason, String warning) {}

  private record Part(ProcessInfo header, Path file) {}

  private final Map<Long, NavigableMap<Integer, Part>> recordings = new LinkedHashMap<>();
  private final Set<ProcessInfo> continued = new HashSet<>();
  private final Set<ProcessInfo> cut = new HashSet<>();
  private final PartSinks sinks;
  private int unreadFiles;

  /** The first part is told of the files that hold no event, as nothing says whose they are. */
  Coverage(PartSinks sinks, int unreadFiles) {
    this.sinks = sinks;
    this.unreadFiles = unreadFiles;
  }

  PartSinks of(Path file) {
    return new PartSinks() {
      @Override
      public PartSink begin(ProcessInfo header) {
        return admit(new Part(header, file));
      }

      @Override
      public void isContinued(ProcessInfo header) {
        continued.add(header);
        sinks.isContinued(header);
      }

      @Override
      public void isCut(ProcessInfo header) {
        cut.add(header);
      }
    };
  }

  List<Lack> lacks() {
    List<Lack> lacks = new ArrayList<>();
    for (NavigableMap<Integer, Part> parts : recordings.values()) {
      int next = 0;
      for (Part part : parts.values()) {
        ProcessInfo header = part.header;
        if (header.part() > next) {
          String which =
              header.part() == next + 1
                  ? "file " + next
                  : "files " + next + " to " + (header.part() - 1);
          String reason =
              "a recording lacks its " + which + (next == 0 ? " (keep= deletes the oldest)" : "");
          lacks.add(
              new Lack(
                  header,
                  reason,
                  part.file
                      + " goes on from a file that is not among these: the figures lack what came before"));
        }
        if (cut.contains(header)) {
          lacks.add(
              new Lack(
                  header,
                  "a trace is cut, or still being written",
                  part.file + " is cut, or still being written: it was read up to the cut"));
        }
        next = header.lastPart() + 1;
        if (continued.contains(header) && parts.higherKey(header.part()) == null) {
          lacks.add(
              new Lack(
                  header,
                  "a recording lacks its files from " + next + " on",
                  part.file
                      + " goes on in a file that is not among these: the figures lack what came after"));
        }
      }
    }
    return lacks;
  }

  /**
   * A merged trace beside one of its inputs would count that input twice. So would a part that was
   * folded, and not yet deleted when its process was killed.
   */
  private PartSink admit(Part part) {
    ProcessInfo header = part.header;
    NavigableMap<Integer, Part> parts =
        recordings.computeIfAbsent(header.key(), key -> new TreeMap<>());
    Map.Entry<Integer, Part> before = parts.lowerEntry(header.part());
    if (before != null && before.getValue().header.lastPart() >= header.part()) {
      return Section.NOWHERE;
    }
    Part same = parts.putIfAbsent(header.part(), part);
    if (same != null) {
      String problem = "holds the same recording as " + same.file + ": give only one of them";
      throw new UncheckedIOException(new TraceException(part.file, problem));
    }
    PartSink sink = sinks.begin(header);
    if (unreadFiles > 0) {
      String reason = "a file is empty, or cut before its first event";
      sink.accept(new Loss(header.startNs(), Loss.Kind.FAULT, reason, unreadFiles));
      unreadFiles = 0;
    }
    return sink;
  }
}
