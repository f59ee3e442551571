package dev.gpuagent.agent.output;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.recorder.Log;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** Reports the garbage collector's pauses, which the JVM gives to the millisecond. */
public final class GcPauses {
  private static final long NS_PER_MS = 1_000_000;

  private final Consumer<Event> out;
  private final Log log;
  private @Nullable Listener listener;
  private boolean closed;

  public GcPauses(Consumer<Event> out, Log log) {
    this.out = out;
    this.log = log;
  }

  public synchronized void start() {
    try {
      listener = closed || listener != null ? listener : new Listener();
    } catch (LinkageError e) {
      log.detail("GC pauses are not recorded, as this runtime lacks the module java.management");
    }
  }

  public synchronized void close() {
    closed = true;
    if (listener != null) {
      listener.close();
    }
  }

  /** It cannot load in a runtime without java.management. */
  private final class Listener implements NotificationListener {
    private final Deque<NotificationEmitter> collectors = new ArrayDeque<>();

    Listener() {
      for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
        // The "cycles" of ZGC and Shenandoah run beside the program.
        if (bean instanceof NotificationEmitter collector && !bean.getName().contains("Cycles")) {
          collector.addNotificationListener(this, null, null);
          collectors.add(collector);
        }
      }
    }

    @Override
    public void handleNotification(Notification news, Object unused) {
      try {
        CompositeData details = (CompositeData) news.getUserData();
        long lengthNs = NS_PER_MS * (Long) ((CompositeData) details.get("gcInfo")).get("duration");
        long endNs =
            news.getTimeStamp() * NS_PER_MS + NS_PER_MS / 2 - ThisProcess.wallClockOffsetNs();
        if (lengthNs > 0) {
          out.accept(new GcPause((String) details.get("gcName"), endNs - lengthNs, endNs));
        }
      } catch (RuntimeException | Error fault) {
        // The JDK would print it, or end the thread that tells the program's own listeners.
        return;
      }
    }

    void close() {
      try {
        while (!collectors.isEmpty()) {
          collectors.remove().removeNotificationListener(this);
        }
      } catch (ListenerNotFoundException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
