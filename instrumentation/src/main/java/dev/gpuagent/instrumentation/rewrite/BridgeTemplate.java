package dev.gpuagent.instrumentation.rewrite;

import java.util.function.BiFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Never used as it is: {@link Bridge} defines a renamed copy in {@code java.lang}. */
public final class BridgeTemplate {
  @SuppressWarnings("NullAway.Init") // Set before any class is changed to call it.
  private static ObjIntConsumer<Object> onEnter;

  @SuppressWarnings("NullAway.Init")
  private static BiFunction<@Nullable Object, Integer, @Nullable Object> onExit;

  private BridgeTemplate() {}

  /** May replace the arguments. */
  public static void enter(Object[] arguments, int site) {
    onEnter.accept(arguments, site);
  }

  /** Takes the call's result, or what it threw, and gives the result to go on with. */
  public static @Nullable Object exit(@Nullable Object result, int site) {
    return onExit.apply(result, site);
  }

  static void connect(
      ObjIntConsumer<Object> enter, BiFunction<@Nullable Object, Integer, @Nullable Object> exit) {
    onEnter = enter;
    onExit = exit;
  }
}
