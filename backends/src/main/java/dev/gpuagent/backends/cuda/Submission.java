package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Work;
import java.util.List;
import java.util.function.Supplier;

/**
 * The work that a call puts on a stream, as its arguments tell. Only CUDA events need it.
 *
 * @param attributes may be asked for once the call has worked
 */
public record Submission(long stream, Work work, Supplier<List<Attribute>> attributes) {
  /** The handle of the calling thread's own default stream. */
  static final long PER_THREAD_STREAM = 2;

  Submission(long stream, Work work) {
    this(stream, work, List::of);
  }

  Submission on(long otherStream) {
    return new Submission(otherStream, work, attributes);
  }
}
