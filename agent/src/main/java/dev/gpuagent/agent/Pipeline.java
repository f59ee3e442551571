package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.GcWatch;
import dev.gpuagent.agent.output.TraceOutput;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.backends.Collector;
import dev.gpuagent.backends.Output;
import dev.gpuagent.backends.cuda.CuptiChoice;
import dev.gpuagent.backends.host.Log;
import dev.gpuagent.backends.host.NativeLibraries;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.stack.CallPaths;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The running parts of a recording, from the handlers' session to the trace file. */
final class Pipeline {
  private static final long OPENING_WAIT_S = 20;

  final Session session;
  private final Collector collector;
  private final Log log;
  private final CountDownLatch opened = new CountDownLatch(1);
  private volatile @Nullable TraceOutput output;

  Pipeline(Options options, Hooks hooks, Log log) {
    this.log = log;
    NativeLibraries.configure(options.tmpdir);
    long startNs = System.nanoTime();
    collector = new Collector(() -> openOutput(options, startNs), options.energy, log);
    session =
        new Session(
            collector,
            options.stacks ? Interception.newCallPaths(hooks) : null,
            new CuptiChoice(options.cupti, options.cuptiPath));
    collector.start();
  }

  @Nullable TraceOutput output() {
    return output;
  }

  /** Why the trace cannot be written, or null. */
  @Nullable String awaitOutput() {
    try {
      opened.await(OPENING_WAIT_S, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    TraceOutput open = output;
    return open == null ? "the trace could not be opened in time" : open.failure();
  }

  Reply stop(boolean exiting, long timeoutMs) {
    boolean closed = collector.stop(exiting, timeoutMs);
    TraceOutput open = output;
    String summary = open == null ? null : open.summary();
    if (!closed) {
      log.warn("the trace lacks its end, as the disk, the driver or the machine was too slow");
    }
    return open == null || summary == null
        ? Reply.refusal("")
        : new Reply(open.failure() == null, open.path().toString(), summary);
  }

  private Output openOutput(Options options, long startNs) {
    TraceOutput open = new TraceOutput(options, startNs, log);
    output = open;
    opened.countDown();
    try {
      collector.add(new GcWatch(collector.inbox::offer));
      log.detail(
          CallPaths.isFast()
              ? "stacks are hashed, and walked once each"
              : "stacks are walked at every call");
    } catch (LinkageError e) {
      log.detail("GC pauses are not recorded, as this runtime lacks the module java.management");
    }
    return open;
  }
}
