package dev.gpuagent.instrumentation;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Dispatcher;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.Ranges;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.ranges.RangeSource;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.Origins;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.PathTable;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Rewrites classes and routes their calls. There is one in a JVM, made when first needed. */
public final class Interception {
  public final QuickHash quickHash;
  public final MissedCalls missed;
  private final Dispatcher dispatcher;
  private final Log log;

  public Interception(Instrumentation instrumentation, Log log) {
    this.log = log;
    dispatcher = new Dispatcher();
    missed = dispatcher.missed;
    try {
      Bridge.install(
          instrumentation,
          dispatcher::open,
          dispatcher,
          dispatcher::closing,
          missed.counts,
          missed.fault);
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    quickHash = new QuickHash(log);
  }

  public CallPaths newCallPaths(Origins origins, PathTable table, Budget budget) {
    return new CallPaths(
        Bridge.NAME,
        origins,
        table,
        budget.outsideHeap().apply(budget.bytesFor(Budget.Share.STACK_HASHES)),
        budget.bytesFor(Budget.Share.FRAME_NAMES),
        quickHash);
  }

  /** Sends calls to the supplier's session from now on; with null, nowhere. */
  public void connect(@Nullable Supplier<@Nullable Session> sessions) {
    dispatcher.connect(sessions);
  }

  /** Has the sources of ranges open them there from now on; with null, nowhere. */
  public void connectRanges(@Nullable Ranges ranges) {
    dispatcher.connectRanges(ranges);
  }

  /** Rewrites a class that concerns the source. */
  public byte[] rewrite(String className, RangeSource source, byte[] original) {
    ToIntFunction<Rewriter.Method> ids =
        method -> {
          Handler handler = source.handlerOf(className, method);
          return handler == null
              ? -1
              : dispatcher.register(
                  className + " " + method.name() + method.descriptor(),
                  new Intercepted(method.name(), handler, Convention.RANGES, 0));
        };
    return Rewriter.aroundBodies(original, ids, true);
  }

  /**
   * Rewrites a binding's class.
   *
   * @param api the place of its API among a session's back ends
   */
  public byte[] rewrite(
      String className,
      Convention convention,
      int api,
      Function<String, @Nullable Handler> handlers,
      byte[] original) {
    boolean showsReceiver = convention == Convention.RECEIVER;
    ToIntFunction<Rewriter.Method> ids =
        method -> {
          String function = convention.functionOf(method.name());
          boolean isWrapper =
              method.isStatic() != showsReceiver
                  && !method.isNative()
                  && !function.endsWith("Native");
          Handler handler = isWrapper ? handlers.apply(function) : null;
          return handler == null
              ? -1
              : dispatcher.register(
                  className + " " + function, new Intercepted(function, handler, convention, api));
        };
    return showsReceiver
        ? Rewriter.aroundBodies(original, ids, true)
        : Rewriter.aroundCalls(original, ids, convention::isNativeCall);
  }

  /**
   * Rewrites a class that the user has hooked. A handler depends on whether its method is native.
   */
  public byte[] rewrite(
      String className,
      Hooks hooks,
      int api,
      Function<Boolean, Handler> handlers,
      byte[] original) {
    String owner = className.replace('/', '.');
    ToIntFunction<Rewriter.Method> ids =
        method -> {
          String function = owner + "." + method.name();
          if (!hooks.match(function)) {
            return -1;
          } else if (method.isNative()) {
            log.warn(
                "native methods of "
                    + owner
                    + " cannot be hooked, as the class was loaded first: hook their Java callers, or use -javaagent");
            return -1;
          }
          String name = function.substring(owner.lastIndexOf('.') + 1);
          return dispatcher.register(
              function + " " + method.wrapsNative(),
              new Intercepted(name, handlers.apply(method.wrapsNative()), Convention.OBJECTS, api));
        };
    return Rewriter.aroundBodies(original, ids, false);
  }
}
