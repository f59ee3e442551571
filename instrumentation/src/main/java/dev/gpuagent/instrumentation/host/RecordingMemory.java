package dev.gpuagent.instrumentation.host;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One recording's tables outside the heap. A stopped recording's objects are old, so a collection
 * may not find them for days; their pages must go back before that.
 */
public final class RecordingMemory {
  private final List<ByteBuffer> buffers = new ArrayList<>();

  /** As {@link NativeMemory#buffer}. */
  public synchronized ByteBuffer buffer(int bytes) {
    ByteBuffer buffer = NativeMemory.buffer(bytes);
    buffers.add(buffer);
    return buffer;
  }

  /**
   * A thread that is still inside an intercepted call may go on using the buffers, and finds them
   * zeroed: to the tables of paths and hashes, that is empty.
   */
  public synchronized void discard() {
    buffers.forEach(NativeMemory::discard);
    buffers.clear();
  }
}
