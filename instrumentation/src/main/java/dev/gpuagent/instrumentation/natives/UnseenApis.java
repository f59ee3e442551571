package dev.gpuagent.instrumentation.natives;

import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.Losses;
import java.util.List;

/** The Java side of unseen.c: GPU APIs that a program uses, and the agent does not record. */
public final class UnseenApis {
  private static final List<String> NAMES = List.of("Vulkan", "HIP", "Level Zero");

  private int reported;

  /** Marks the recording with each, once. Only while {@link LibraryListener} listens. */
  public void report(Losses losses) {
    int fresh = inUse() & ~reported;
    reported |= fresh;
    for (int api = 0; fresh >> api != 0; api++) {
      if ((fresh >> api & 1) != 0) {
        losses.add(
            Loss.Kind.FAULT, Loss.UNSEEN_WORK + "the program also uses " + NAMES.get(api), 1);
      }
    }
  }

  private static native int inUse();
}
