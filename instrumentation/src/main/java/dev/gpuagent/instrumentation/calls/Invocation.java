package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.CallPath;
import org.jspecify.annotations.Nullable;

/** One intercepted call, from before its native part until after it. */
public final class Invocation {
  public final Session session;
  public final ThreadState thread;
  public final Arguments arguments;

  final Site site;
  final @Nullable Invocation outer;
  Handler.@Nullable Exit exit;
  @Nullable HostCall recorded;
  @Nullable Throwable stack;

  Invocation(Session session, ThreadState thread, Site site, Arguments arguments) {
    this.session = session;
    this.thread = thread;
    this.site = site;
    this.arguments = arguments;
    this.outer = thread.open;
  }

  /** Whether a call that the same kind of handler took is open further out on this thread. */
  public boolean isWithin(Class<? extends Handler> handler) {
    for (Invocation open = outer; open != null; open = open.outer) {
      if (handler.isInstance(open.site.handler())) {
        return true;
      }
    }
    return false;
  }

  /**
   * Starts the call's slice; the handler must post it. Null if there is no room, and the call has
   * been counted as lost.
   */
  public @Nullable HostCall record(CallKind kind) {
    return record(kind, false);
  }

  /** With {@code timesWork}, the call is the only way to its device operation. */
  public @Nullable HostCall record(CallKind kind, boolean timesWork) {
    CallPath path = stack == null ? CallPath.NONE : session.paths().of(stack);
    HostCall call = new HostCall(thread.caller(path), site.function(), kind);
    if (!session.collector.inbox.admit(timesWork)) {
      return null;
    }
    call.startNs = thread.now();
    recorded = call;
    return call;
  }

  /** Posts a call that has no device work to wait for. */
  public void post(HostCall call) {
    session.collector.inbox.post(call);
  }
}
