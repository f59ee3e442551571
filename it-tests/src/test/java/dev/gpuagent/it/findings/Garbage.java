package dev.gpuagent.it.findings;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** A heap that takes a while to collect. */
final class Garbage {
  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getGarbageCollectorMXBeans();
  private final List<int[]> live = Stream.generate(() -> new int[1]).limit(1_000_000).toList();
  private final Map<String, Long> announced = new ConcurrentHashMap<>();

  Garbage() {
    for (GarbageCollectorMXBean collector : collectors) {
      ((NotificationEmitter) collector).addNotificationListener(this::note, null, null);
      announced.merge(collector.getName(), collector.getCollectionCount(), Math::max);
    }
  }

  void collectFor(long durationNs) throws InterruptedException {
    for (long spentNs = 0; spentNs < durationNs; ) {
      long startNs = System.nanoTime();
      System.gc();
      spentNs += System.nanoTime() - startNs;
    }
    Reference.reachabilityFence(live);
    // The JVM announces collections on a thread of its own, which an exit could outrun.
    for (GarbageCollectorMXBean collector : collectors) {
      long count = collector.getCollectionCount();
      while (announced.get(collector.getName()) < count) {
        Thread.sleep(1);
      }
    }
  }

  private void note(Notification notification, Object unused) {
    var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
    announced.merge(info.getGcName(), info.getGcInfo().getId(), Math::max);
  }
}
