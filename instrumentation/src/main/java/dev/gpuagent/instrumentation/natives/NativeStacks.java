package dev.gpuagent.instrumentation.natives;

import dev.gpuagent.instrumentation.calls.Replay;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.recorder.PathTable;
import java.util.HashMap;
import java.util.Map;

/** Turns the numbers that the hooks give stacks into call paths. For one thread. */
final class NativeStacks {
  private static final int MAX_THREADS = 1024;

  private final CallPaths paths;
  private final QuickHash quick;
  private final int[] byNumber = new int[Callers.STACK_NUMBERS];
  private final Map<String, Integer> byThread = new HashMap<>();

  NativeStacks(CallPaths paths, QuickHash quick) {
    this.paths = paths;
    this.quick = quick;
  }

  /** The quick hash starts a little after a recording does, and may be turned off later. */
  void followQuickHash() {
    Callers.checkQuickHashEvery(quick.isOn() ? QuickHash.CHECK_PERIOD : 0);
  }

  void learn(Message stack) {
    byNumber[stack.stack()] = PathTable.NONE;
    byNumber[stack.stack()] = paths.idOf(Callers.framesOf(stack));
  }

  int pathOf(Message call, Replay replay) {
    if (call.stack() == 0) {
      if (byThread.size() >= MAX_THREADS) {
        byThread.clear();
      }
      return byThread.computeIfAbsent(replay.threadName(call), paths::idOfThread);
    }
    int path = byNumber[call.stack()];
    if (call.believedStack() != 0) {
      quick.checked(byNumber[call.believedStack()] == path);
    }
    return path;
  }
}
