package dev.gpuagent.backends.cuda;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.recorder.Log;
import java.lang.reflect.Method;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the agent asks of cuDF. Any thread may use it. */
final class Cudf {
  /** Java's getDeviceMemorySize would wait for the device to learn the length of strings. */
  private static final String COLUMN_SIZE = "_ZNK4cudf6column10alloc_sizeEv";

  private static final ClassValue<Method> IS_POOLING =
      new ClassValue<>() {
        @Override
        protected Method computeValue(Class<?> sibling) {
          try {
            return Class.forName("ai.rapids.cudf.Rmm", false, sibling.getClassLoader())
                .getMethod("isPoolingEnabled");
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  private final Log log;
  private volatile boolean hasLookedUp;
  private volatile @Nullable Function columnSize;

  Cudf(Log log) {
    this.log = log;
  }

  /** Without one, the driver's calls tell of each buffer. Takes any of cuDF's classes. */
  boolean hasPool(Class<?> sibling) {
    try {
      return Boolean.TRUE.equals(IS_POOLING.get(sibling).invoke(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** With its children. 0 if this cuDF does not tell. */
  long bytesOfColumn(long column) {
    if (!hasLookedUp) {
      Set<Long> found =
          LibraryListener.hasStarted() ? LibraryListener.functionsNamed(COLUMN_SIZE) : Set.of();
      if (found.size() == 1) {
        columnSize = Function.getFunction(new Pointer(found.iterator().next()));
      } else {
        log.warn(
            "the columns in cuDF's pool are not seen, as their size takes native interception and"
                + " a libcudf that tells it");
      }
      hasLookedUp = true;
    }
    Function size = columnSize;
    return size == null ? 0 : size.invokeLong(new Object[] {column});
  }
}
