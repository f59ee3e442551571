package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.host.NativeMemory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The handles and pointers of a binding of {@link Convention#OBJECTS}. Their classes are the
 * program's, so they are reached by name.
 */
final class BindingObjects {
  private static final NamedField HANDLE = new NamedField("nativePointer");
  private static final NamedField BUFFER = new NamedField("buffer");
  private static final NamedField OFFSET = new NamedField("byteOffset");
  private static final NamedField POINTERS = new NamedField("pointers");

  /** Handles, because Java 17's reflection breaks under a class loader that hides its parent. */
  private static final ClassValue<Map<String, MethodHandle>> CONSTRUCTORS =
      new ClassValue<>() {
        @Override
        protected Map<String, MethodHandle> computeValue(Class<?> sibling) {
          return new ConcurrentHashMap<>();
        }
      };

  private BindingObjects() {}

  static long handleOf(@Nullable Object object) {
    return object == null ? 0 : HANDLE.longIn(object);
  }

  static long read(Object pointer, int word) {
    if (POINTERS.in(pointer) instanceof Object[] objects) {
      return word < objects.length ? handleOf(objects[word]) : 0;
    }
    int at = offset(pointer, word);
    Object buffer = BUFFER.in(pointer);
    if (buffer instanceof LongBuffer longs) {
      return at / 8 < longs.capacity() ? longs.duplicate().clear().get(at / 8) : 0;
    } else if (buffer instanceof IntBuffer ints) {
      return ints.duplicate().clear().get(at / 4);
    }
    return buffer instanceof ByteBuffer bytes ? whole(bytes).getLong(at) : 0;
  }

  static void write(Object pointer, int word, long value) {
    Object buffer = BUFFER.in(pointer);
    if (POINTERS.in(pointer) instanceof Object[] objects) {
      HANDLE.set(objects[word], value);
    } else if (buffer instanceof LongBuffer longs) {
      longs.duplicate().clear().put(offset(pointer, word) / 8, value);
    } else if (buffer instanceof IntBuffer ints) {
      ints.duplicate().clear().put(offset(pointer, word) / 4, (int) value);
    } else if (buffer instanceof ByteBuffer bytes) {
      whole(bytes).putLong(offset(pointer, word), value);
    }
  }

  static long addressOf(Object pointer) {
    if (POINTERS.in(pointer) != null) {
      return 0;
    }
    long base = handleOf(pointer);
    if (base == 0 && BUFFER.in(pointer) instanceof Buffer buffer && buffer.isDirect()) {
      base = NativeMemory.addressOf(buffer);
    }
    return base == 0 ? 0 : base + byteOffset(pointer);
  }

  static @Nullable Object arrayOf(Object pointer) {
    return BUFFER.in(pointer) instanceof Buffer buffer && buffer.hasArray() ? buffer.array() : null;
  }

  static long byteOffset(Object pointer) {
    return ((Number) requireNonNull(OFFSET.in(pointer))).longValue();
  }

  /** 0 for all but a pointer to bytes. */
  static long contentHash(@Nullable Object object) {
    boolean isPointer = object != null && object.getClass().getName().endsWith(".Pointer");
    return isPointer && BUFFER.in(requireNonNull(object)) instanceof ByteBuffer bytes
        ? whole(bytes).hashCode()
        : 0;
  }

  /** It is of the same copy of the binding as the sibling, as is the next. */
  static Object newHandle(String className, Object sibling, long handle) {
    return HANDLE.set(create(className, sibling.getClass()), handle);
  }

  static Object newPointer(String className, Object sibling, long[] words) {
    return BUFFER.set(create(className, sibling.getClass()), LongBuffer.wrap(words));
  }

  private static Object create(String className, Class<?> sibling) {
    try {
      Map<String, MethodHandle> known = CONSTRUCTORS.get(sibling);
      MethodHandle maker = known.get(className);
      if (maker == null) {
        Constructor<?> constructor =
            Class.forName(className, true, sibling.getClassLoader()).getDeclaredConstructor();
        constructor.setAccessible(true);
        maker =
            MethodHandles.lookup()
                .unreflectConstructor(constructor)
                .asType(MethodType.methodType(Object.class));
        known.put(className, maker);
      }
      return (Object) maker.invokeExact();
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static ByteBuffer whole(ByteBuffer bytes) {
    return bytes.duplicate().clear().order(ByteOrder.nativeOrder());
  }

  private static int offset(Object pointer, int word) {
    return (int) byteOffset(pointer) + Long.BYTES * word;
  }
}
