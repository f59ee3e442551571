package dev.gpuagent.it.ranges;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import dev.gpuagent.api.GpuRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Has the worker thread of {@link Stages} launch, while Java waits in various ways. */
@SuppressWarnings("try")
public final class WaitingProgram {
  public static final int BLOCKED = 100;
  static final int ROUNDS = 3000;

  private WaitingProgram() {}

  public static void main(String[] steps) throws Exception {
    Stages.openDevice();
    Stages.startWorker();
    for (String step : steps) {
      switch (step) {
        case "alternate" -> alternate();
        case "jna" -> throughJna();
        case "two" -> besideAnother(Stages::hold);
        case "two-jna" -> besideAnother(() -> function("stages_hold").invokeInt(new Object[0]));
        case "two-opened" -> {
          Beside.load();
          besideAnother(Beside::holdFirst);
        }
        case "agents" -> besideTheAgents();
        case "two-callback" -> besideACallback(Stages::callBack);
        case "pooled" -> pooled();
        case "leftovers" -> whileLeftoversLie();
        case "none" -> whileNobodyWaits();
        case "stalled" -> whileTheAgentStalls();
        case "churn" -> churn();
        case "think" -> think();
        case "think-jna" -> thinkThroughJna();
        case "think-waited" -> Stages.thinkOnThread(false, true);
        case "think-alone", "sleep-alone" -> {
          Stages.thinkOnThread(step.startsWith("sleep"), false);
          Thread.sleep(1500);
        }
        case "cost" -> cost();
        case "blocked" -> blockInJna();
        case "exit" -> exitWhileLaunching();
        default -> {
          System.out.println(step);
          System.in.read();
        }
      }
    }
    Stages.finish();
  }

  /** Often enough to be compiled. */
  private static void alternate() {
    for (int i = 0; i < ROUNDS; i++) {
      // @first
      Stages.run(1);
      try (GpuRange range = GpuRange.open("second")) {
        // @second
        Stages.run(2);
      }
    }
    // @own
    Stages.launch(5);
  }

  private static void thinkThroughJna() {
    Function think = function("stages_think");
    Object[] arguments = {1, 0};
    think.invokeVoid(arguments);
    arguments[0] = 50;
    long ofDriver = Pointer.nativeValue(Function.getFunction("libcuda.so.1", "cuInit"));
    leaveOnStack(100, ofDriver, ofDriver, ofDriver, ofDriver, ofDriver, ofDriver);
    think.invokeVoid(arguments);
  }

  private static void leaveOnStack(int depth, long a, long b, long c, long d, long e, long f) {
    if (depth > 0) {
      leaveOnStack(depth - 1, a, b, c, d, e, f);
    }
  }

  private static void think() {
    // @think
    Stages.think();
  }

  private static void throughJna() {
    Function run = function("stages_run");
    for (int i = 0; i < 20; i++) {
      // It leaves the driver's addresses on the stack.
      Stages.finish();
      // @jna
      run.invokeVoid(new Object[] {3});
    }
  }

  private static void besideAnother(Runnable hold) throws InterruptedException {
    Thread other = new Thread(hold);
    other.start();
    Stages.awaitHolder();
    Stages.run(7);
    Stages.release();
    alone(other);
  }

  /** Stands for a thread of the agent's, whose calls of CUPTI are too brief to be met at will. */
  private static void besideTheAgents() {
    new Thread(Stages::hold, "gpuagent-totals").start();
    Stages.awaitHolder();
    // @undisturbed
    Stages.run(7);
    Stages.release();
  }

  static void besideACallback(Runnable callBack) throws InterruptedException {
    Thread other = new Thread(callBack);
    other.start();
    while (other.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    Stages.run(7);
    other.interrupt();
    alone(other);
  }

  private static void alone(Thread other) throws InterruptedException {
    other.join();
    // @alone
    Stages.run(4);
  }

  private static void pooled() throws InterruptedException {
    Beside.load();
    // @pooled-first
    Beside.launchPooledFirst(10);
    Thread other = new Thread(Beside::holdFirst);
    other.start();
    Stages.awaitHolder();
    // @pooled-second
    Beside.launchPooledSecond(20);
    // @lent
    Beside.launchOnLentThreadSecond();
    Stages.release();
    other.join();
  }

  private static void whileLeftoversLie() {
    Function signal = Function.getFunction(Beside.LIBRARY, "beside_signal");
    Stages.runOnSignal("signal");
    function("stages_leave_addresses").invokeInt(new Object[0]);
    signal.invokeInt(new Object[0]);
  }

  /** This thread is in native code that is not the framework's, and has just been in that. */
  private static void whileNobodyWaits() throws IOException {
    Path signal = Path.of("signal");
    Stages.runOnSignal(signal.toString());
    function("stages_run").invokeVoid(new Object[] {0});
    Function.getFunction("c", "system")
        .invokeInt(new Object[] {"touch signal; while [ -e signal ]; do sleep 0.01; done"});
    Stages.runOnSignal(signal.toString());
    Files.createFile(signal);
    while (Files.exists(signal)) {
      LockSupport.parkNanos(1000);
    }
  }

  /** Stands for a long collection, in which the JVM gives no stack. */
  @SuppressWarnings({"deprecation", "removal"})
  private static void whileTheAgentStalls() throws InterruptedException {
    Stages.run(1);
    Thread helper =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("gpuagent-waiters"))
            .findAny()
            .orElseThrow();
    helper.suspend();
    Stages.run(700);
    helper.resume();
    Thread.sleep(1000);
    // @resumed
    Stages.run(4);
  }

  /** Other threads start, call native code and end all the time. */
  private static void churn() throws InterruptedException {
    Thread waiter =
        new Thread(
            () -> {
              for (int i = 0; i < ROUNDS; i++) {
                // @churn
                Stages.run(10);
              }
            });
    waiter.start();
    for (int round = 0; waiter.isAlive(); round++) {
      Thread brief =
          new Thread(() -> IntStream.range(0, 50).forEach(i -> Files.exists(Path.of("nothing"))));
      brief.start();
      brief.join();
      if (round % 200 == 0) {
        System.gc();
      }
    }
  }

  private static void exitWhileLaunching() throws InterruptedException {
    Stages.launch(1);
    new Thread(
            () -> {
              while (true) {
                Stages.launch(1);
              }
            })
        .start();
    Thread.sleep(300);
    System.exit(0);
  }

  private static void blockInJna() {
    Function pause = Function.getFunction("c", "pause");
    for (int i = 0; i < BLOCKED; i++) {
      Thread thread = new Thread(() -> pause.invokeInt(new Object[0]));
      thread.setDaemon(true);
      thread.start();
    }
  }

  private static void cost() {
    for (int launches : new int[] {1000, 1}) {
      long[] times = new long[launches == 1 ? 20_000 : 200];
      for (int i = 0; i < times.length; i++) {
        long startNs = System.nanoTime();
        Stages.run(launches);
        times[i] = System.nanoTime() - startNs;
        Stages.finish();
      }
      Arrays.sort(times);
      System.out.println(
          (launches == 1 ? "call_ns " : "launch_ns ") + times[times.length / 2] / launches);
    }
  }

  private static Function function(String name) {
    return Function.getFunction(Stages.LIBRARY, name);
  }
}
