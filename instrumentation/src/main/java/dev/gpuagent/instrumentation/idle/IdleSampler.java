package dev.gpuagent.instrumentation.idle;

import dev.gpuagent.instrumentation.calls.ThreadState;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Feeders;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Samples the stacks of the threads that called a device last. The recorder keeps the samples that
 * fell into idle time.
 */
public final class IdleSampler {
  private static final int FOLLOWED_THREADS = 8;
  private static final int SAMPLED_OTHERS = 2;
  private static final long DEAREST_PERIOD_NS = 50_000_000;

  /** A thread is held for no more than one part in so many of its time. */
  private static final int PERIOD_OVER_COST = 200;

  private static final int FRAME_BYTES = 32;

  private final Recorder recorder;
  private final Log log;
  private final Stacks stacks;
  private final NativeThreads nativeThreads;
  private final Map<Long, Feeder> feeders = new LinkedHashMap<>(16, 0.75f, true);
  private final Newcomers newcomers = new Newcomers();

  /** Stands for all the threads that are not followed. */
  private final Feeder others = new Feeder();

  private final SamplePeriod period = new SamplePeriod();

  private final class Feeder {
    WeakReference<@Nullable Thread> thread = new WeakReference<>(null);
    int samples;

    /** Else a long time is spent waiting for the thread's next poll, which does not hold it. */
    boolean stopsAll;

    long calledNs;
    long sampledNs = System.nanoTime();

    /** Of the latest stacks. The least counts: the others include waiting for a core. */
    final long[] costsNs = new long[4];

    boolean hasEnded() {
      Thread its = thread.get();
      return its != null && !its.isAlive();
    }

    long periodNs(long nowNs) {
      long costNs = Math.min(Math.min(costsNs[0], costsNs[1]), Math.min(costsNs[2], costsNs[3]));
      long affordableNs =
          Math.min(stopsAll ? Long.MAX_VALUE : DEAREST_PERIOD_NS, PERIOD_OVER_COST * costNs);
      return Math.max(period.afterSilenceNs(nowNs - calledNs), affordableNs);
    }
  }

  public IdleSampler(
      Recorder recorder,
      CallPaths paths,
      NativeThreads nativeThreads,
      Supplier<String> programClass,
      Log log) {
    this.recorder = recorder;
    this.log = log;
    this.nativeThreads = nativeThreads;
    stacks =
        new Stacks(
            paths, programClass, recorder.budget.bytesFor(Budget.Share.IDLE_STACKS) / FRAME_BYTES);
  }

  /** Its thread ends with the recording. */
  public void start() {
    OwnThreads.create("gpuagent-idle", this::run).start();
  }

  private void run() {
    try {
      new Faults(log).persist("Java code is no longer sampled", false, this::round);
    } finally {
      recorder.feeders.close();
    }
  }

  private boolean round() {
    recorder.feeders.take(this::fed);
    feeders.values().removeIf(Feeder::hasEnded);
    long pauseNs = newcomers.keepComing() ? period.usualNs() : SamplePeriod.LONGEST_NS;
    for (Map.Entry<Long, Feeder> each : feeders.entrySet()) {
      Feeder feeder = each.getValue();
      long nowNs = System.nanoTime();
      long periodNs = feeder.periodNs(nowNs);
      long elapsedNs = nowNs - feeder.sampledNs;
      if (elapsedNs >= periodNs / 2) {
        // What is over comes from a pause of the JVM's or the machine's, and not from this stack.
        sampleFeeder(each.getKey(), feeder, Math.min(elapsedNs, 2 * periodNs));
        // Only now, so that a lasting fault fails every round and is told of.
        feeder.sampledNs = nowNs;
      }
      pauseNs = Math.min(pauseNs, periodNs);
    }
    sampleOthers();
    pause(pauseNs);
    return recorder.ending() == null;
  }

  /** At random, as a steady beat could keep in step with the program's loop. */
  private void pause(long meanNs) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    long pauseNs = meanNs / 2 + random.nextLong(meanNs);
    long usualNs = period.usualNs();
    if (meanNs <= Math.max(usualNs, DEAREST_PERIOD_NS)) {
      OwnThreads.pause(pauseNs);
      period.countRound();
    } else if (recorder.feeders.await(pauseNs)) {
      // A sample at once would always find the call that woke it.
      OwnThreads.pause(usualNs / 2 + random.nextLong(usualNs));
    }
  }

  /** A few speak for all. */
  private void sampleOthers() {
    long nowNs = System.nanoTime();
    others.calledNs = nowNs;
    long periodNs = others.periodNs(nowNs);
    long elapsedNs = nowNs - others.sampledNs;
    if (elapsedNs >= periodNs / 2) {
      List<Thread> running = newcomers.runningBeside(feeders.keySet());
      int taken = Math.min(SAMPLED_OTHERS, running.size());
      for (Thread thread : running.subList(0, taken)) {
        sample(
            others,
            Feeders.idOf(thread),
            thread,
            Math.min(elapsedNs, 2 * periodNs) * running.size() / taken);
      }
      others.sampledNs = nowNs;
    }
  }

  private void fed(long id, @Nullable Thread thread) {
    Feeder feeder = feeders.get(id);
    if (feeder == null) {
      feeder = new Feeder();
      feeder.thread = new WeakReference<>(thread == null ? find(id) : thread);
      feeders.put(id, feeder);
      newcomers.came();
      if (feeders.size() > FOLLOWED_THREADS) {
        feeders.remove(feeders.keySet().iterator().next());
      }
    } else if (thread != null && feeder.thread.get() == null) {
      feeder.thread = new WeakReference<>(thread);
    }
    feeder.calledNs = System.nanoTime();
  }

  /** The thread that waits for a framework's own speaks for it. */
  private void sampleFeeder(long id, Feeder feeder, long weightNs) {
    NativeThreads.Known own = nativeThreads.of(id);
    Thread thread = feeder.thread.get();
    boolean inAgent = own != null && NativeThreads.isInAgent(id);
    if (own != null && (inAgent || own.waiter() == 0)) {
      StackSample.State state = inAgent ? StackSample.State.AGENT : own.state();
      if (state != null) {
        recorder.offer(
            new StackSample(own.thread(), System.nanoTime(), weightNs, state, own.path()));
      }
      return;
    } else if (own != null && (thread == null || Feeders.idOf(thread) != own.waiter())) {
      thread = find(own.waiter());
      feeder.thread = new WeakReference<>(thread);
    }
    if (thread != null && thread.isAlive()) {
      sample(feeder, id, thread, weightNs);
    }
  }

  private void sample(Feeder feeder, long id, Thread thread, long weightNs) {
    feeder.stopsAll = !Stacks.takesAlone(thread);
    Thread.State state = thread.getState();
    long timeNs = System.nanoTime();
    Supplier<Stack> taken = stacks.take(thread);
    feeder.costsNs[feeder.samples++ & 3] = System.nanoTime() - timeNs;
    if (taken != null) {
      Stack stack = taken.get();
      JavaThread who = new JavaThread(id, ThreadState.shownName(thread.getName()));
      recorder.offer(
          new StackSample(who, timeNs, weightNs, stack.stateOf(thread, state), stack.path()));
    }
  }

  private static @Nullable Thread find(long id) {
    return Newcomers.allThreads().stream()
        .filter(thread -> Feeders.idOf(thread) == id)
        .findAny()
        .orElse(null);
  }
}
