package dev.gpuagent.instrumentation.stack;

import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.OwnThreads;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The Java side of stack_hash.c. Equal hashes mean equal stacks, but one stack can have several.
 */
public final class StackHash {
  /** The versions of Java that the stress test runs on. */
  private static final Set<Integer> TESTED = Set.of(17, 21, 25);

  private StackHash() {}

  /** Why this JVM's stacks cannot be hashed, as far as that is known without trying; or null. */
  public static @Nullable String whyUnsupported() {
    boolean tested =
        Platform.RESOURCE_PREFIX.equals("linux-x86-64")
            && TESTED.contains(Runtime.version().feature())
            && "OpenJDK 64-Bit Server VM".equals(System.getProperty("java.vm.name"))
            && !System.getProperty("java.vm.version", "").contains("jvmci");
    return OwnLibrary.get() == null
        ? OwnLibrary.whyMissing()
        : tested ? null : "the quick way is for OpenJDK 17, 21 and 25 on Linux x86-64";
  }

  /** Null if it works from now on, or else why not. Needs a platform thread, and java.lang open. */
  public static @Nullable String start() {
    try {
      String unsupported = whyUnsupported();
      if (unsupported != null) {
        return unsupported;
      }
      Field nativeThread = Thread.class.getDeclaredField("eetop");
      nativeThread.setAccessible(true);
      long[] members =
          OwnThreads.detached(HotSpotLayout::new)
              .members(nativeThread.getLong(Thread.currentThread()));
      ByteBuffer layout = NativeMemory.buffer(members.length * Long.BYTES);
      layout.asLongBuffer().put(members);
      try {
        return start(NativeMemory.addressOf(layout), members.length)
            ? null
            : "this JVM's threads are not laid out as expected";
      } finally {
        Reference.reachabilityFence(layout);
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return Text.reason(e);
    }
  }

  /** 0 if the stack has a frame that it cannot vouch for. Call it only after {@link #start}. */
  public static native long ofCurrentThread();

  private static native boolean start(long layout, int count);
}
