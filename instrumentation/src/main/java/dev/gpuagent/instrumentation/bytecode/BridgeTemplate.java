package dev.gpuagent.instrumentation.bytecode;

import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Never used as it is: {@link Bridge} defines a renamed copy in {@code java.lang}. It is the
 * boundary that no fault of the agent's crosses, and it handles one without a call, a class to load
 * or an allocation.
 *
 * <p>A call's arguments travel in slots that its thread uses again, so a call makes no garbage. The
 * first slot is an array of numbers, and the argument at index i has place i + 1 in one of the two.
 *
 * <p>{@link #open} has by far the largest frame of the public methods. So a thread that is short of
 * stack overflows there, before its call is made, or not at all.
 */
@SuppressWarnings("NullAway.Init") // It is connected before any class calls it.
public final class BridgeTemplate {
  /** A passing fault is over by the next. */
  private static final int ATTEMPTS = 3;

  private static IntFunction<@Nullable Object[]> onOpen;
  private static Consumer<Object> onEnter;
  private static IntFunction<@Nullable UnaryOperator<@Nullable Object>> onExit;
  private static long[] missed;
  private static Throwable[] missedBecause;

  private BridgeTemplate() {}

  /**
   * The slots for a call, or null if it is not recorded.
   *
   * @param signature a bit for each argument that is a number, and one above the last argument
   */
  public static Object @Nullable [] open(int function, long signature) {
    for (int attempt = 1; ; attempt++) {
      try {
        Object[] slots = tellOpen(function);
        if (slots != null) {
          long[] numbers = (long[]) slots[0];
          numbers[0] = signature;
          numbers[Bridge.FUNCTION] = function;
          numbers[Bridge.ENTERED] = 0;
        }
        return slots;
      } catch (Throwable fault) {
        if (attempt == ATTEMPTS) {
          synchronized (missed) {
            missed[function & Bridge.STAKE_MASK]++;
            missedBecause[0] = fault;
          }
          return null;
        }
      }
    }
  }

  public static void put(Object @Nullable [] slots, int place, long value) {
    if (slots != null) {
      ((long[]) slots[0])[place] = value;
    }
  }

  public static void put(Object @Nullable [] slots, int place, Object value) {
    if (slots != null) {
      slots[place] = value;
    }
  }

  /** May replace the arguments in the slots: all that it wants to, or none. */
  public static void enter(Object @Nullable [] slots) {
    if (slots == null) {
      return;
    }
    long[] numbers = (long[]) slots[0];
    for (int attempt = 1; ; attempt++) {
      try {
        tellEnter(slots);
        numbers[Bridge.ENTERED] = 1;
        return;
      } catch (Throwable fault) {
        if (attempt == ATTEMPTS) {
          synchronized (missed) {
            missed[(int) numbers[Bridge.FUNCTION] & Bridge.STAKE_MASK]++;
            missedBecause[0] = fault;
          }
          return;
        }
      }
    }
  }

  public static long get(Object @Nullable [] slots, int place, long original) {
    return slots == null || ((long[]) slots[0])[Bridge.ENTERED] == 0
        ? original
        : ((long[]) slots[0])[place];
  }

  public static Object get(Object @Nullable [] slots, int place, Object original) {
    return slots == null || ((long[]) slots[0])[Bridge.ENTERED] == 0 ? original : slots[place];
  }

  /** Takes the call's result, or what it threw, and gives the result to go on with. */
  public static @Nullable Object exit(@Nullable Object result, int function) {
    try {
      return tellExit(result, function);
    } catch (Throwable noStackLeft) {
      return result;
    }
  }

  public static int exit(int result, int function) {
    try {
      return exit(boxed(result, true), function) instanceof Integer seen ? seen : result;
    } catch (Throwable noStackLeft) {
      return result;
    }
  }

  public static long exit(long result, int function) {
    try {
      return exit(boxed(result, false), function) instanceof Long seen ? seen : result;
    } catch (Throwable noStackLeft) {
      return result;
    }
  }

  /** The call must be closed even on a full heap. */
  private static Object boxed(long result, boolean isInt) {
    try {
      return isInt ? (Object) (int) result : (Object) result;
    } catch (OutOfMemoryError full) {
      return full;
    }
  }

  private static Object @Nullable [] tellOpen(int function) {
    return onOpen.apply(function);
  }

  private static void tellEnter(Object[] slots) {
    onEnter.accept(slots);
  }

  private static @Nullable Object tellExit(@Nullable Object result, int function) {
    for (int attempt = 1; ; attempt++) {
      try {
        UnaryOperator<@Nullable Object> call = onExit.apply(function);
        return call == null ? result : call.apply(result);
      } catch (Throwable fault) {
        if (attempt == ATTEMPTS) {
          return result;
        }
      }
    }
  }

  static void connect(
      IntFunction<@Nullable Object[]> open,
      Consumer<Object> enter,
      IntFunction<@Nullable UnaryOperator<@Nullable Object>> exit,
      long[] counts,
      Throwable[] fault) {
    onOpen = open;
    onEnter = enter;
    onExit = exit;
    missed = counts;
    missedBecause = fault;
  }
}
