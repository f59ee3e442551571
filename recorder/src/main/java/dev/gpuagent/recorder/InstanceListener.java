package dev.gpuagent.recorder;

import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.SpanWork;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hears of instances one by one, under the recorder's lock: so it must not wait. */
public interface InstanceListener {
  /** The span is that of the request which it is or lies in. */
  void finished(RangeInstance instance, @Nullable RootSpan root);

  /** Whether it is worth adding up the work of sampled requests. */
  boolean wantsWork();

  /** A task that runs after its request is over comes by itself. */
  void finished(RootSpan root, List<SpanWork> work);
}
