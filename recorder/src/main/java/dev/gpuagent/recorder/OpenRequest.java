package dev.gpuagent.recorder;

import dev.gpuagent.model.RootSpan;
import java.util.List;

/** A request of a distributed trace. Its name is sure only once it has ended. */
public final class OpenRequest {
  public final RootSpan root;
  final long startNs;

  volatile String name;

  /** The one before, if it has had another. */
  volatile String formerName;

  volatile boolean ended;

  // For the holder of the recorder's lock.
  boolean hasCalls;
  int firstPath;

  /** What some of its work was counted under, as that could not wait. */
  List<String> earlyNames = List.of();

  /** How many child spans it has been given, at most. */
  int spans;

  public OpenRequest(RootSpan root, String name, long startNs) {
    this.root = root;
    this.name = formerName = name;
    this.startNs = startNs;
  }

  /** One that is not worth waiting for. */
  public static OpenRequest old(RootSpan root, String name) {
    return new OpenRequest(root, name, System.nanoTime() - 2 * RequestNames.PATIENCE_NS);
  }

  public synchronized void rename(String next) {
    if (!ended && !next.equals(name)) {
      formerName = name;
      name = next;
    }
  }

  /** False if it had ended before. */
  public synchronized boolean end() {
    boolean first = !ended;
    ended = true;
    return first;
  }
}
