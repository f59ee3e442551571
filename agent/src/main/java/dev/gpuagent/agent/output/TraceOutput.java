package dev.gpuagent.agent.output;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.backends.Output;
import dev.gpuagent.backends.host.Log;
import dev.gpuagent.trace.analysis.Analysis;
import dev.gpuagent.trace.analysis.PartAnalysis;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SiteRules;
import dev.gpuagent.trace.model.Text;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.TraceWriter;
import dev.gpuagent.trace.report.TextReport;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each event to the trace and to the analysis. The analysis goes on if the disk fails. */
public final class TraceOutput implements Output {
  private final Analysis analysis = new Analysis(SiteRules.DEFAULT);
  private final long maxBytes;
  private final TraceFiles files;
  private final Log log;

  /** What each file must repeat in order to stand alone. */
  private final List<DeviceFound> devices = new ArrayList<>();

  private final Map<Device, SensorInfo> sensors = new LinkedHashMap<>();

  private ProcessInfo process;
  private PartAnalysis part;
  private @Nullable OpenFile file;
  private boolean wroteAny;
  private volatile @Nullable String failure;
  private volatile Path currentPath;
  private volatile long operations;
  private volatile @Nullable String summary;

  private record OpenFile(OutputStream stream, ChunkWriter chunks, TraceWriter writer) {}

  public TraceOutput(Options options, long startNs, Log log) {
    this.log = log;
    maxBytes = options.maxBytes;
    process = ThisProcess.describe(options, startNs);
    files = new TraceFiles(options, process);
    part = analysis.begin(process);
    currentPath = files.current();
    open();
  }

  /** Why the trace is not being written, or null. */
  public @Nullable String failure() {
    return failure;
  }

  public Path path() {
    return currentPath;
  }

  public long operations() {
    return operations;
  }

  /** Null until the output is closed. */
  public @Nullable String summary() {
    return summary;
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only one thread writes.
  public void accept(Event event) {
    if (file != null && file.chunks.bytesWritten() >= maxBytes) {
      rotate();
    }
    if (event instanceof Call call) {
      operations += call.operations().size();
    } else if (event instanceof DeviceFound found) {
      devices.add(found);
    } else if (event instanceof SensorInfo info) {
      sensors.put(info.device(), info);
    }
    record(event);
  }

  @Override
  public void flush() {
    try {
      if (file != null) {
        file.chunks.flush();
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  public void close(boolean complete) {
    // The energy fit comes next, and on a busy machine the exit may not wait for it.
    flush();
    endPart(complete);
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    TextReport.summary(analysis.result(), out);
    if (wroteAny) {
      TraceHint.write(files.kept(), failure != null, out);
    }
    summary = text.toString();
  }

  private void record(Event event) {
    part.accept(event);
    try {
      if (file != null) {
        file.writer.write(event);
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void rotate() {
    endPart(true);
    process = process.nextPart(System.nanoTime());
    part = analysis.begin(process);
    if (failure == null) {
      open();
    }
    devices.forEach(this::record);
    sensors.values().forEach(this::record);
  }

  private void open() {
    try {
      OutputStream stream = files.open(process.part());
      ChunkWriter chunks = new ChunkWriter(stream);
      file = new OpenFile(stream, chunks, new TraceWriter(chunks, process, 0));
      currentPath = files.current();
      chunks.flush();
      wroteAny = true;
      log.detail("writing " + currentPath);
    } catch (IOException e) {
      fail(e);
    }
  }

  private void endPart(boolean complete) {
    part.end(complete);
    try {
      if (file != null) {
        file.writer.end(part.charges(), complete);
        file.chunks.close();
        file = null;
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void fail(IOException cause) {
    String message = "cannot write the trace " + files.current() + ": " + Text.reason(cause);
    failure = message;
    log.warn(message);
    try {
      if (file != null) {
        file.stream.close();
      }
    } catch (IOException e) {
      log.detail("closing it failed too: " + e);
    }
    file = null;
  }
}
