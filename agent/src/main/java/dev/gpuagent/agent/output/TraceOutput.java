package dev.gpuagent.agent.output;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.reports.Caveats;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.Relocation;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes events into the trace's files, one after another. If the disk fails, it says so once.
 * After any other fault, the same call can be made again.
 */
final class TraceOutput implements EventVisitor {
  final TraceFiles files;
  final KeptFiles kept;
  private final long maxBytes;
  private final long heapBytes;
  private final DiskReserve reserve;
  private final Log log;

  /** What each file must repeat in order to stand alone, as the next. */
  private final Set<DeviceFound> devices = new LinkedHashSet<>();

  private final Map<Device, SensorInfo> sensors = new LinkedHashMap<>();
  private final CarriedMemory memory = new CarriedMemory();
  private ProcessInfo process;
  private @Nullable OutputStream opening;
  private @Nullable OpenFile file;

  /** The full file, until it is closed. */
  private @Nullable OpenFile previous;

  /** Why the trace is not being written. For any thread. */
  volatile @Nullable String failure;

  private volatile long notOnTimeline;
  private long inLatestGap;
  private long operations;

  private static final class OpenFile {
    final OutputStream stream;
    final ChunkWriter chunks;
    final TraceWriter writer;
    boolean ended;

    OpenFile(OutputStream stream, ProcessInfo process, long heapBytes) {
      this.stream = stream;
      chunks = new ChunkWriter(stream, heapBytes);
      writer = new TraceWriter(chunks, process, Relocation.AS_RECORDED);
    }

    void end(boolean complete, boolean continued) throws IOException {
      if (!ended) {
        writer.end(complete, continued);
        ended = true;
      }
      chunks.flush();
    }
  }

  private interface Writing {
    void to(OpenFile open) throws IOException;
  }

  TraceOutput(Options options, ProcessInfo process, Log log) {
    this.log = log;
    this.process = process;
    // The oldest file makes room as a whole, and must leave some timeline.
    maxBytes = Math.min(options.maxBytes, options.diskBytes / 4);
    heapBytes = Budget.Share.TRACE_WRITER.of(options.memoryBytes);
    files = new TraceFiles(options, process);
    kept = new KeptFiles(files, options, process, log);
    reserve = new DiskReserve(log);
  }

  /** The operations that it was told of, timed or not. */
  long operations() {
    return operations;
  }

  /** False while the disk, or the option {@code disk}, has room only for totals. */
  boolean hasRoomForTimeline() {
    if (file != null && reserve.isDue(file.chunks.bytesWritten())) {
      reserve.check(files.current().toFile(), file.chunks.bytesWritten());
    }
    return file == null || !(reserve.isReached() || kept.isNearlyFull());
  }

  /** Takes a short step in making room. True if there is more to do. */
  boolean foldSome() {
    return file != null && kept.foldSome();
  }

  void open() {
    try {
      file = file == null ? begin(process) : file;
      opened();
    } catch (IOException e) {
      fail(e);
    }
  }

  /** It makes no garbage. */
  @Override
  public void accept(Call like, CallTimes times) {
    int more = like.operations().size();
    rotateIfFull();
    try {
      if (file != null) {
        file.writer.write(like, times);
      }
    } catch (IOException e) {
      fail(e);
    }
    operations += more;
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes it.
  public void accept(Event event) {
    long more = event.operationCount();
    rotateIfFull();
    inLatestGap = 0;
    event.visit(this);
    attempt(open -> open.writer.write(event));
    operations += more;
    notOnTimeline += inLatestGap;
  }

  @Override
  public void on(DeviceFound found) {
    devices.add(found);
  }

  @Override
  public void on(SensorInfo info) {
    sensors.put(info.device(), info);
  }

  @Override
  public void on(Holding held) {
    memory.add(held);
  }

  @Override
  public void on(TimelineGap gap) {
    inLatestGap = gap.operations();
  }

  /** Makes all events so far survive a crash. */
  void flush() {
    attempt(open -> open.chunks.flush());
    reserve.makeDue();
  }

  void end(boolean complete) {
    attempt(open -> open.end(complete, false));
  }

  /** Follows the end. */
  void close(List<EnergyCharge> charges) {
    attempt(
        open -> {
          ProcessInfo after = process.nextPart(open.writer.latestNs());
          TraceWriter.appendEnergy(open.chunks, after, Relocation.AS_RECORDED, charges);
          open.chunks.close();
          kept.abandonFold();
        });
    file = null;
  }

  /** The summary's last lines: where the trace is, and how to open it. For any thread. */
  String hint(boolean ended) {
    List<Path> paths = kept.paths();
    String gaps = notOnTimeline == 0 ? "" : Caveats.notOnTimeline(notOnTimeline) + "\n";
    if (paths.isEmpty()) {
      return failure == null ? gaps : "";
    }
    String others = " to " + paths.get(paths.size() - 1) + ", " + paths.size() + " files";
    String text =
        "\nTrace: "
            + Text.printable(paths.get(0) + (paths.size() > 1 ? others : ""))
            + (failure != null || !ended ? " (cut short)\n" : "\n")
            + (kept.anyFolded
                ? "To stay within disk=, its oldest timeline is gone. All totals were kept.\n"
                : "")
            + gaps
            + "Open it at https://ui.perfetto.dev, or run: java -jar gpuagent.jar report TRACE -o"
            + " report.html\n";
    return text.replace("\n", System.lineSeparator());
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
        String reason = "its next file could not be written: " + Text.reason(e);
        full.writer.write(new Loss(next.startNs(), Loss.Kind.FAULT, reason, 1));
        full.end(false, false);
        throw e;
      }
      previous = full;
      process = next;
    }
    previous.end(true, true);
    previous.chunks.close();
    opened();
    previous = null;
  }

  private OpenFile begin(ProcessInfo part) throws IOException {
    opening = opening == null ? kept.open(part.part()) : opening;
    OpenFile open = new OpenFile(opening, part, heapBytes);
    for (Collection<? extends Event> lasting :
        List.of(devices, sensors.values(), memory.forFile(maxBytes))) {
      for (Event event : lasting) {
        open.writer.write(event);
      }
    }
    open.chunks.flush();
    opening = null;
    return open;
  }

  private void opened() throws IOException {
    kept.prune();
    log.detail("writing " + files.current());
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
    failure = message;
    log.warn(message);
    closeAfterFailure(kept::abandonFold);
    closeAfterFailure(opening);
    closeAfterFailure(file == null ? null : file.stream);
    closeAfterFailure(previous == null ? null : previous.stream);
    file = previous = null;
  }

  private void closeAfterFailure(@Nullable Closeable stream) {
    try {
      if (stream != null) {
        stream.close();
      }
    } catch (IOException e) {
      log.detail("closing it failed too: " + e);
    }
  }
}
