package dev.gpuagent.instrumentation;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.instrumentation.bytecode.HookRewriter;
import dev.gpuagent.instrumentation.bytecode.NativeWrapper;
import dev.gpuagent.instrumentation.bytecode.ReceiverRewriter;
import dev.gpuagent.instrumentation.bytecode.WrapperRewriter;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Dispatcher;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Intercepted;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.Origins;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.instrumentation.stack.StackHash;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.PathTable;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.function.Function;
import java.util.function.Supplier;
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
    quickHash = new QuickHash(StackHash::start, StackHash::ofCurrentThread, log);
  }

  public CallPaths newCallPaths(Origins origins, PathTable table, Budget budget) {
    return new CallPaths(
        Bridge.NAME,
        origins,
        table,
        budget.outsideHeap().apply(budget.bytesFor(Budget.Share.STACK_HASHES)),
        quickHash);
  }

  /** Sends calls to the supplier's session from now on; with null, nowhere. */
  public void connect(@Nullable Supplier<@Nullable Session> sessions) {
    dispatcher.connect(sessions);
  }

  /**
   * Rewrites a binding's class.
   *
   * @param api the place of its API among a session's back ends
   */
  public byte[] advise(
      String className,
      Convention convention,
      int api,
      Function<String, @Nullable Handler> handlers,
      byte[] original) {
    if (convention == Convention.RECEIVER) {
      Intercepted execute =
          new Intercepted("execute", requireNonNull(handlers.apply("execute")), convention, api);
      return ReceiverRewriter.rewrite(
          original, execute.name(), dispatcher.register(className, execute));
    }
    return WrapperRewriter.rewrite(
        original,
        new WrapperRewriter.Wrappers() {
          @Override
          public int idOf(String method) {
            String function = convention.functionOf(method);
            Handler handler = handlers.apply(function);
            return handler == null
                ? -1
                : dispatcher.register(
                    className + " " + function,
                    new Intercepted(function, handler, convention, api));
          }

          @Override
          public boolean isNativeCall(String owner, String method) {
            return convention.isNativeCall(owner, method);
          }
        });
  }

  /** Takes a class name with slashes, as the next does. */
  public byte[] advise(
      Hooks hooks,
      String className,
      int api,
      Function<Boolean, Handler> handlers,
      byte[] original) {
    String owner = className.replace('/', '.') + ".";
    String simpleOwner = className.substring(className.lastIndexOf('/') + 1) + ".";
    return HookRewriter.rewrite(
        original,
        new HookRewriter.Hooked() {
          @Override
          public int idOf(String method, boolean wrapsNative) {
            Intercepted hooked =
                new Intercepted(
                    simpleOwner + method, handlers.apply(wrapsNative), Convention.OBJECTS, api);
            return hooks.match(owner + method)
                ? dispatcher.register(owner + method + " " + wrapsNative, hooked)
                : -1;
          }

          @Override
          public void cannotHook(String method) {
            if (hooks.match(owner + method)) {
              log.warn(
                  "native methods of "
                      + className.replace('/', '.')
                      + " cannot be hooked, as the class was loaded first: hook their Java callers, or use -javaagent");
            }
          }
        });
  }

  /** Gives the hooked native methods of a class that is loading a body; null if it has none. */
  public static byte @Nullable [] wrapNatives(Hooks hooks, String className, byte[] original) {
    return NativeWrapper.rewrite(
        original, method -> hooks.match(className.replace('/', '.') + "." + method));
  }
}
