package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.backends.host.Faults;
import dev.gpuagent.backends.host.Log;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the bridge's calls for the life of the JVM, and passes them to the recording of the moment.
 * Whatever goes wrong here stays here.
 */
public final class Dispatcher
    implements ObjIntConsumer<Object>, BiFunction<@Nullable Object, Integer, @Nullable Object> {
  private static final ThreadLocal<ThreadState> THREADS = new ThreadLocal<>();
  private final Map<String, Integer> ids = new HashMap<>();
  private final Log log;
  private volatile Site[] sites = new Site[256];
  private volatile @Nullable Supplier<@Nullable Session> sessions;

  public Dispatcher(Log log) {
    this.log = log;
  }

  /** The supplier is asked at each call, so that it can start a recording at the first. */
  public void connect(@Nullable Supplier<@Nullable Session> supplier) {
    sessions = supplier;
  }

  /** The same key always gets the same id, so that a class is always rewritten alike. */
  public synchronized int register(String key, Site site) {
    Integer known = ids.get(key);
    if (known != null) {
      return known;
    }
    int id = ids.size();
    Site[] all = id < sites.length ? sites : Arrays.copyOf(sites, 2 * id);
    all[id] = site;
    sites = all;
    ids.put(key, id);
    return id;
  }

  /** Takes the array as an Object, as a bridge method would be one more frame in every stack. */
  @Override
  public void accept(Object arguments, int id) {
    Supplier<@Nullable Session> supplier = sessions;
    Session session = null;
    try {
      session = supplier == null ? null : supplier.get();
      if (session == null) {
        return;
      }
      ThreadState thread = THREADS.get();
      if (thread == null) {
        thread = new ThreadState();
        THREADS.set(thread);
      }
      if (thread.belongsToBinding) {
        return;
      }
      Site site = sites[id];
      Invocation call =
          new Invocation(session, thread, site, site.convention().arguments((Object[]) arguments));
      thread.open = call;
      if (session.takesStacks() && site.handler().wantsStack(call)) {
        call.stack = new Throwable();
      }
      call.exit = site.handler().enter(call);
    } catch (Throwable fault) {
      failed(session, fault);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Object apply(@Nullable Object result, Integer id) {
    ThreadState thread = THREADS.get();
    Invocation call = thread == null ? null : thread.open;
    // The call may have begun before the recording did.
    if (call == null || call.site != sites[id]) {
      return result;
    }
    call.thread.open = call.outer;
    try {
      if (call.recorded != null) {
        call.recorded.endNs = call.thread.now();
        call.recorded.error = result instanceof Throwable ? result.getClass().getName() : null;
      }
      Object seen = call.exit == null ? result : call.exit.exit(result);
      call.arguments.release();
      return seen;
    } catch (Throwable fault) {
      failed(call.session, fault);
      return result;
    }
  }

  private void failed(@Nullable Session session, Throwable fault) {
    if (fault instanceof VirtualMachineError && session != null) {
      // The program is short of stack or heap, and may well recover.
      session.collector.inbox.drop();
      return;
    }
    sessions = null;
    log.warn("no more calls are recorded because of a fault in the agent: " + fault);
    log.detail(Faults.trace(fault));
  }
}
