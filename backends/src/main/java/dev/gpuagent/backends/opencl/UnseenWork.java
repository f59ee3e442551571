package dev.gpuagent.backends.opencl;

import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Losses;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Says once for each reason that a device may have done work which is in no figure. */
final class UnseenWork {
  final EmptyFinishes finishes = new EmptyFinishes();

  private final Set<String> told = ConcurrentHashMap.newKeySet();
  private final Losses losses;
  private final Log log;

  UnseenWork(Losses losses, Log log) {
    this.losses = losses;
    this.log = log;
  }

  /**
   * Takes the time until which every call has been seen. A better reason makes this one needless.
   */
  void judgeFinishes(long seenUntilNs) {
    if (finishes.showWork(seenUntilNs) && told.isEmpty()) {
      tell(EmptyFinishes.REASON);
    }
  }

  void tell(String reason) {
    if (told.add(reason)) {
      losses.add(Loss.Kind.FAULT, Loss.UNSEEN_WORK + reason, 1);
      log.warn(reason + ", so some work is not measured");
    }
  }
}
