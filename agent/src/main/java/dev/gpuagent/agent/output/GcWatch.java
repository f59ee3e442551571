package dev.gpuagent.agent.output;

import dev.gpuagent.backends.Backend;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.GcPause;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;

/** Reports the garbage collector's pauses, which the JVM gives to the millisecond. */
public final class GcWatch implements NotificationListener, Backend {
  private static final long NS_PER_MS = 1_000_000;

  private final Consumer<Event> out;
  private final List<NotificationEmitter> collectors = new ArrayList<>();

  /** Throws NoClassDefFoundError in a runtime without the module java.management. */
  public GcWatch(Consumer<Event> out) {
    this.out = out;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      // The "cycles" of ZGC and Shenandoah run beside the program.
      if (collector instanceof NotificationEmitter emitter
          && !collector.getName().contains("Cycles")) {
        emitter.addNotificationListener(this, null, null);
        collectors.add(emitter);
      }
    }
  }

  @Override
  public void handleNotification(Notification notification, Object unused) {
    CompositeData details = (CompositeData) notification.getUserData();
    long durationNs = NS_PER_MS * (Long) ((CompositeData) details.get("gcInfo")).get("duration");
    long endNs =
        notification.getTimeStamp() * NS_PER_MS + NS_PER_MS / 2 - ThisProcess.wallClockOffsetNs();
    if (durationNs > 0) {
      out.accept(new GcPause((String) details.get("gcName"), endNs - durationNs, endNs));
    }
  }

  @Override
  public void poll(EventSink sink, boolean hurry) {}

  @Override
  public boolean isSettled(long timeNs) {
    return true;
  }

  @Override
  public void close(EventSink sink, boolean exiting) {
    for (NotificationEmitter collector : collectors) {
      try {
        collector.removeNotificationListener(this);
      } catch (ListenerNotFoundException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
