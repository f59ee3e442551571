package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.model.Repeat;
import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The inputs by which a function tells uploads.c what it does to memory. Reading one does that for
 * bytecode interception, as message.c does for a hook. All take the positions of arguments.
 */
public final class Uploads {
  /** In place of an argument that a function lacks. */
  public static final int NONE = 0xFF;

  private static final int LEAST_BYTES = 64 << 10;
  private static final Repeat[] REPEATS = Repeat.values();

  private static volatile boolean started;

  private Uploads() {}

  /** Forgets what an earlier recording saw. False if the jar has no C for this system. */
  public static boolean start() {
    started = OwnLibrary.exists();
    if (started) {
      reset();
    }
    return started;
  }

  /**
   * A copy from the host into a buffer, or without one to an address.
   *
   * @param direction if there is one, it is an upload only where that is 1, and else changes both
   *     its ends
   */
  public static Input upload(int source, int buffer, int offset, int size, int direction) {
    return new Effect(Input.UPLOAD, source, buffer | offset << 8 | size << 16 | direction << 24) {
      @Override
      protected long read(Invocation call, int word) {
        Arguments arguments = call.arguments();
        long handle = buffer == NONE ? 0 : arguments.number(buffer);
        long bytes = arguments.number(size);
        if (direction != NONE && (int) arguments.number(direction) != 1) {
          changed(arguments, source, bytes);
          changed(arguments, offset, bytes);
          return 0;
        } else if (bytes < LEAST_BYTES) {
          if (hasAny()) {
            noteWritten(handle, arguments.address(offset), bytes);
          }
          return 0;
        }
        Object array = arguments.array(source);
        long start = array == null ? arguments.address(source) : arguments.offsetInArray(source);
        boolean fits = array == null || (start >= 0 && bytes <= bytesOf(array) - start);
        return add(handle, arguments.address(offset), bytes, fits ? array : null, fits ? start : 0);
      }
    };
  }

  /** A call that writes to a buffer, or reads it back, which is the sign of a result. */
  public static Input changesBuffer(int buffer) {
    return new Effect(Input.CHANGES_BUFFER, buffer, 0) {
      @Override
      protected long read(Invocation call, int word) {
        if (valueIn(call) != 0) {
          noteWritten(valueIn(call), 0, -1);
        }
        return 0;
      }
    };
  }

  /** The same for so many elements at an address. */
  public static Input changesMemory(int address, int count, int elementBytes) {
    return new Effect(Input.CHANGES_MEMORY, address, count | elementBytes << 8) {
      @Override
      protected long read(Invocation call, int word) {
        changed(call.arguments(), address, call.arguments().number(count) * elementBytes);
        return 0;
      }
    };
  }

  /** The same for an allocation, which may be given the address of an earlier one. */
  public static Input makesMemory(int output, int size) {
    return new Effect(Input.MAKES_MEMORY, output, size) {
      @Override
      protected long read(Invocation call, int word) {
        noteWritten(0, call.arguments().output(output), call.arguments().number(size));
        return 0;
      }
    };
  }

  /** Follows a call that has worked. */
  @SuppressWarnings("EnumOrdinal") // They are the numbers of uploads.h.
  public static void follow(GpuCall call, List<Input> inputs) {
    for (int i = 0; started && i < inputs.size(); i++) {
      if (inputs.get(i) instanceof Effect effect) {
        int repeat = (int) call.read(effect);
        call.record.repeat = repeat == 0 ? call.record.repeat : REPEATS[repeat];
      }
    }
  }

  private static void changed(Arguments arguments, int pointer, long bytes) {
    long address = hasAny() ? arguments.address(pointer) : 0;
    if (address != 0) {
      noteWritten(0, address, bytes);
    }
  }

  private static long bytesOf(Object array) {
    int element;
    if (array instanceof long[] || array instanceof double[]) {
      element = Long.BYTES;
    } else if (array instanceof int[] || array instanceof float[]) {
      element = Integer.BYTES;
    } else {
      element = array instanceof short[] || array instanceof char[] ? Short.BYTES : 1;
    }
    return (long) element * Array.getLength(array);
  }

  private static class Effect extends Input {
    Effect(int kind, int argument, int detail) {
      super(kind, keyOf(kind, argument), argument, detail);
    }
  }

  /** The source is an address, or with an array an offset in it; 0 if it must not be read. */
  private static native int add(
      long buffer, long offset, long bytes, @Nullable Object array, long source);

  private static native void noteWritten(long buffer, long offset, long bytes);

  private static native boolean hasAny();

  private static native void reset();
}
