package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.bytecode.Bridge;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.instrumentation.natives.Mailbox;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.OwnThreads;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes the bridge's calls for the life of the JVM, and passes them to the recording of the moment.
 * What it throws, the bridge catches.
 */
@SuppressWarnings("removal") // A security manager is there until Java 23.
public final class Dispatcher implements Consumer<Object> {
  private static final ThreadLocal<ThreadState> THREADS = new ThreadLocal<>();

  /** The probe costs more than a span does, and by then their classes have loaded. */
  private static final int PROBED_RANGE_CALLS = 100_000;

  public final MissedCalls missed = new MissedCalls();
  private final Map<String, Integer> ids = new HashMap<>();
  private volatile Intercepted[] functions = new Intercepted[256];
  private volatile @Nullable Supplier<@Nullable Session> sessions;
  private volatile @Nullable Ranges ranges;

  /** A race only has it probe a little longer. */
  private int rangeCalls;

  /** The supplier is asked at each call, so that it can start a recording at the first. */
  public void connect(@Nullable Supplier<@Nullable Session> supplier) {
    if (supplier != null) {
      missed.clear();
    }
    sessions = supplier;
  }

  /** Where the calls of the sources of ranges go. */
  public void connectRanges(@Nullable Ranges current) {
    ranges = current;
  }

  /** The same key always gets the same id, so that a class is always rewritten alike. */
  public synchronized int register(String key, Intercepted function) {
    Integer known = ids.get(key);
    if (known != null) {
      return known;
    }
    int index = ids.size();
    Intercepted[] all = index < functions.length ? functions : Arrays.copyOf(functions, 2 * index);
    all[index] = function;
    functions = all;
    int id = index << Bridge.STAKE_BITS | function.stake();
    ids.put(key, id);
    return id;
  }

  /** The slots for a call's arguments, or null if it is not to be recorded. */
  public @Nullable Object @Nullable [] open(int id) {
    Intercepted function = functions[id >> Bridge.STAKE_BITS];
    if (function.convention() == Convention.RANGES) {
      Ranges current = ranges;
      return current == null ? null : thread().next(current).open(current, function);
    }
    Supplier<@Nullable Session> supplier = sessions;
    Session session = supplier == null ? null : supplier.get();
    if (session == null) {
      return null;
    }
    ThreadState thread = thread();
    if (thread.belongsToBinding(session)) {
      if (LibraryListener.hasStarted()) {
        Mailbox.claim(Mailbox.ALL_APIS);
      }
      return null;
    } else if (session.closedBy != null && (id & Bridge.STAKE_MASK) != Intercepted.CALL) {
      // The other calls go on, as some of them hide the agent from the program.
      synchronized (missed.counts) {
        missed.counts[id & Bridge.STAKE_MASK]++;
        missed.fault[0] = session.closedBy;
      }
      return null;
    }
    return thread.next(session.ranges).open(session, function);
  }

  /** Takes the slots as an Object, as a bridge method would be one more frame in every stack. */
  @Override
  public void accept(Object slots) {
    Invocation call = Invocation.of((Object[]) slots);
    call.begin();
    if (!call.hasSession()) {
      if (rangeCalls < PROBED_RANGE_CALLS) {
        Faults.requireStack();
        rangeCalls++;
      }
      call.exit = OwnThreads.privileged(() -> call.function().handler().enter(call));
    } else if (System.getSecurityManager() == null && call.session().knows(call.index())) {
      enter(call);
    } else {
      enterWithCare(call);
    }
    // Last, as a virtual thread may change its carrier until here.
    if (call.hasSession() && LibraryListener.hasStarted()) {
      call.claim();
    }
  }

  /** What takes the result of the thread's innermost call, or null if that was not recorded. */
  public @Nullable UnaryOperator<@Nullable Object> closing(int id) {
    ThreadState thread = THREADS.get();
    Invocation call = thread == null ? null : thread.open;
    // The call may have begun before the recording did.
    return call == null || call.index() != id >> Bridge.STAKE_BITS ? null : call;
  }

  private ThreadState thread() {
    ThreadState thread = THREADS.get();
    if (thread == null) {
      Faults.requireStack();
      thread = new ThreadState(missed);
      THREADS.set(thread);
    }
    return thread;
  }

  private static void enter(Invocation call) {
    CallPaths paths = call.session().paths;
    Handler handler = call.function().handler();
    if (paths != null && handler.wantsStack(call)) {
      long hash = paths.quickHash();
      int path = call.thread.isDueForCheck() ? CallPaths.UNKNOWN : paths.find(hash);
      call.path = path != CallPaths.UNKNOWN ? path : paths.learn(hash, new Throwable());
    }
    call.exit = handler.enter(call);
  }

  /** A function's first call loads classes, and may start a back end. */
  private static void enterWithCare(Invocation call) {
    Session session = call.session();
    boolean first = !session.knows(call.index());
    if (first) {
      Faults.requireStack();
      session.beginSetUp();
    }
    try {
      OwnThreads.privileged(
          () -> {
            enter(call);
            return true;
          });
    } finally {
      if (first) {
        try {
          session.endSetUp(call.index());
        } catch (RuntimeException | Error fault) {
          session.recorder.faults.costly = fault;
        }
      }
    }
  }
}
