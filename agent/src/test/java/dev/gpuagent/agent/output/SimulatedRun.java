package dev.gpuagent.agent.output;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.Work;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A made-up process that writes real files, and tells an analysis the same without any. */
final class SimulatedRun {
  static final long MS = 1_000_000;
  static final long SECOND = 1000 * MS;
  static final long START_NS = 100 * SECOND;
  static final Device GPU =
      new Device(0, "Test GPU", "Acme", "sm_90", new UUID(1, 2), "0000:3b:00.0", Map.of());

  private static final DeviceQueue QUEUE = new DeviceQueue(GPU, "CUDA", "stream 1");

  final KeptLog log = new KeptLog();
  final TraceOutput output;
  private final Analysis unfolded = new Analysis(SiteRules.DEFAULT);
  private final PartSink truth;

  SimulatedRun(Path folder, int pid, String options) throws BadOption {
    ProcessInfo process =
        new ProcessInfo(
            pid * 1_000_000L, 0, pid, "host", "App", "1", START_NS, 0, SiteRules.DEFAULT);
    output =
        new TraceOutput(
            new OptionParser().read("file=run.pftrace," + options, folder.toString()).options(),
            process,
            log);
    output.open();
    truth = unfolded.begin(process);
    add(new DeviceFound(GPU));
  }

  static CallPath path(int line, int callersLine) {
    return new CallPath(
        List.of(
            new Frame("App.run", "App.java", line, Frame.Origin.APPLICATION),
            new Frame("App.main", "App.java", callersLine, Frame.Origin.APPLICATION)));
  }

  static Caller caller(int line) {
    return new Caller(new JavaThread(1, "main"), path(line, 1), null, null);
  }

  static Profile report(Window window, Path... traces) throws IOException {
    Analysis analysis = new Analysis(SiteRules.DEFAULT, window);
    new TraceSet(List.of(traces)).read(analysis::begin, done -> {});
    return analysis.result();
  }

  static long bytesIn(Path folder) {
    return Arrays.stream(folder.toFile().listFiles()).mapToLong(File::length).sum();
  }

  void add(Event event) {
    output.accept(event);
    truth.accept(event);
  }

  void launch(Caller caller, String kernel, long startNs, long durationNs) {
    Operation operation =
        new Operation(
            QUEUE,
            Work.of(OperationKind.KERNEL, kernel, durationNs % 100),
            startNs,
            durationNs,
            Timing.DEVICE,
            List.of());
    long calledNs = startNs - 1 - durationNs % 5000;
    add(
        new Call(
            caller,
            "launch",
            CallKind.LAUNCH,
            calledNs,
            calledNs + 3000,
            null,
            List.of(),
            List.of(operation),
            false));
  }

  /** What the timeline's thread does between two batches, if it has all the time it needs. */
  void catchUp() {
    output.flush();
    for (boolean more = true; more; ) {
      more = output.foldSome();
    }
  }

  /** Gives the figures that it would have without a limit. */
  Profile end() {
    output.end(true);
    output.close(List.of());
    truth.end(true);
    return unfolded.result();
  }
}
