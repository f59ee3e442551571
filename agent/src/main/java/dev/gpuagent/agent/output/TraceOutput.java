package dev.gpuagent.agent.output;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Events;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes events into the trace's files, one after another. If the disk fails, it says so once.
 * After any other fault, the same call can be made again.
 */
final class TraceOutput implements EventSink {
  private final long maxBytes;
  private final TraceFiles files;
  private final KeptFiles kept;
  private final DiskReserve reserve;
  private final Log log;

  /** What each file must repeat in order to stand alone, as the next. */
  private final Set<DeviceFound> devices = new LinkedHashSet<>();

  private final Map<Device, SensorInfo> sensors = new LinkedHashMap<>();
  private ProcessInfo process;
  private @Nullable OutputStream opening;
  private @Nullable OpenFile file;

  /** The full file, until it is closed. */
  private @Nullable OpenFile previous;

  private volatile State state;
  private volatile long omitted;
  private long accounted;

  /** How long the open file was when the disk was last looked at. */
  private long checkedBytes = -1;

  private static final class OpenFile {
    final OutputStream stream;
    final ChunkWriter chunks;
    final TraceWriter writer;
    boolean ended;

    OpenFile(OutputStream stream, ProcessInfo process) {
      this.stream = stream;
      chunks = new ChunkWriter(stream);
      writer = new TraceWriter(chunks, process, 0);
    }

    void end(boolean complete) throws IOException {
      if (!ended) {
        writer.end(complete);
        ended = true;
      }
      chunks.flush();
    }
  }

  /**
   * How it stands, for other threads.
   *
   * @param written the files that are kept, oldest first
   * @param folded whether the first of them holds totals in place of timeline
   * @param failure why the trace is not being written, or null
   */
  record State(Path current, List<Path> written, boolean folded, @Nullable String failure) {}

  /** Something that writes to the open file. */
  private interface Writing {
    void to(OpenFile open) throws IOException;
  }

  TraceOutput(Options options, ProcessInfo process, Log log) {
    this.log = log;
    this.process = process;
    // The oldest file makes room as a whole, and must leave some timeline.
    maxBytes = Math.min(options.maxBytes, options.diskBytes / 4);
    files = new TraceFiles(options, process);
    kept = new KeptFiles(files, options, process, log);
    reserve = new DiskReserve(log);
    state = new State(files.current(), List.of(), false, null);
  }

  State state() {
    return state;
  }

  long omitted() {
    return omitted;
  }

  /** The operations that it was told of, timed or not. */
  long accounted() {
    return accounted;
  }

  /** False while the disk, or the option {@code disk}, has room only for totals. */
  boolean hasRoomForTimeline() {
    if (file != null && file.chunks.bytesWritten() != checkedBytes) {
      reserve.check(files.current().toFile());
      checkedBytes = file.chunks.bytesWritten();
    }
    return file == null || !(reserve.isReached() || kept.isNearlyFull());
  }

  /** Takes a short step in making room. True if there is more to do. */
  boolean foldSome() {
    boolean more = file != null && kept.foldSome();
    if (file != null) {
      noteFiles();
    }
    return more;
  }

  void open() {
    try {
      file = file == null ? begin(process) : file;
      opened();
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  public void accept(Call like, CallTimes times) {
    int operations = like.operations().size();
    rotateIfFull();
    try {
      if (file != null) {
        file.writer.write(like, times);
      }
    } catch (IOException e) {
      fail(e);
    }
    accounted += operations;
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes it.
  public void accept(Event event) {
    long operations = Events.operationsIn(event);
    long hole = event instanceof TimelineGap omission ? omission.operations() : 0;
    rotateIfFull();
    if (event instanceof DeviceFound found) {
      devices.add(found);
    } else if (event instanceof SensorInfo info) {
      sensors.put(info.device(), info);
    }
    attempt(open -> open.writer.write(event));
    accounted += operations;
    omitted += hole;
  }

  /** Makes all events so far survive a crash. */
  void flush() {
    attempt(open -> open.chunks.flush());
    checkedBytes = -1;
  }

  void end(boolean complete) {
    attempt(open -> open.end(complete));
  }

  /** Follows the end. */
  void close(List<EnergyCharge> charges) {
    attempt(
        open -> {
          TraceWriter.appendEnergy(
              open.chunks, process.nextPart(open.writer.latestNs()), 0, charges);
          open.chunks.close();
          kept.abandonFold();
          noteFiles();
        });
    file = null;
  }

  private void rotateIfFull() {
    if (previous != null || (file != null && file.chunks.bytesWritten() >= maxBytes)) {
      attempt(this::rotate);
    }
  }

  /**
   * The next file starts where this one ends, by which a reader knows that it must wait for it. It
   * is opened first, as only then is this one's end a proper one.
   */
  private void rotate(OpenFile full) throws IOException {
    if (previous == null) {
      ProcessInfo next = process.nextPart(full.writer.latestNs());
      try {
        file = begin(next);
      } catch (IOException e) {
        full.writer.write(
            new Loss(
                next.startNs(),
                Loss.Kind.FAULT,
                "its next file could not be written: " + Text.reason(e),
                1));
        full.end(false);
        throw e;
      }
      previous = full;
      process = next;
    }
    previous.end(true);
    previous.chunks.close();
    opened();
    previous = null;
  }

  private OpenFile begin(ProcessInfo part) throws IOException {
    opening = opening == null ? kept.open(part.part()) : opening;
    OpenFile open = new OpenFile(opening, part);
    for (Event event : Stream.concat(devices.stream(), sensors.values().stream()).toList()) {
      open.writer.write(event);
    }
    open.chunks.flush();
    opening = null;
    return open;
  }

  private void opened() throws IOException {
    kept.prune();
    state = new State(files.current(), kept.paths(), kept.anyFolded(), null);
    log.detail("writing " + files.current());
  }

  private void noteFiles() {
    if (kept.count() != state.written.size() || kept.anyFolded() != state.folded) {
      state = new State(files.current(), kept.paths(), kept.anyFolded(), null);
    }
  }

  private void attempt(Writing writing) {
    try {
      if (file != null) {
        writing.to(file);
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void fail(IOException cause) {
    String message = "cannot write the trace " + files.current() + ": " + Text.reason(cause);
    state = new State(files.current(), state.written, state.folded, message);
    log.warn(message);
    for (Closeable stream :
        Arrays.<@Nullable Closeable>asList(
            kept::abandonFold,
            opening,
            file == null ? null : file.stream,
            previous == null ? null : previous.stream)) {
      try {
        if (stream != null) {
          stream.close();
        }
      } catch (IOException e) {
        log.detail("closing it failed too: " + e);
      }
    }
    file = previous = null;
  }
}
