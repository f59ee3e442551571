package dev.gpuagent.backends.opencl;

import dev.gpuagent.backends.HandleCache;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.recorder.EventPoller;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Symbols;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The program's command queues, and what it must not notice about them. */
public final class Queues {
  /** Released queues are remembered up to this number, as their events can still be queried. */
  private static final int MAX_QUEUES = 4096;

  /** Names repeat after this many, so that a queue per operation does not make a track each. */
  private static final int MAX_NAMES = 256;

  private final Map<Long, ClQueue> queues = new ConcurrentHashMap<>();
  private final Map<List<Long>, Boolean> acceptsProfiling = new ConcurrentHashMap<>();
  private final AtomicInteger count = new AtomicInteger();
  private final ClDevices devices;
  private final Symbols symbols;
  private final Log log;

  /** Spares a launch the boxing of its handle. */
  private final HandleCache<ClQueue> latest = new HandleCache<>(64);

  /** Those that only the hooks have seen, until they are released. For the hooks' reader. */
  private final Map<Long, ClQueue> below = new HashMap<>();

  private HandleCache<ClQueue> latestBelow = new HandleCache<>(256);
  private boolean closed;

  /**
   * How the program asked for a queue: its list of properties with the closing 0, if it gave one.
   */
  public record Disguise(List<Long> propertyList) {}

  Queues(ClDevices devices, Symbols symbols, Log log) {
    this.symbols = symbols;
    this.devices = devices;
    this.log = log;
  }

  /** The properties with profiling added, if the device takes that; else as they are. */
  public long withProfiling(long context, long device, long properties) {
    if (context == 0 || device == 0 || (properties & (Cl.PROFILING | Cl.ON_DEVICE)) != 0) {
      return properties;
    }
    // Tried on a queue of our own, so that the program's call never fails because of us.
    List<Long> request = List.of(device, properties);
    if (!acceptsProfiling.containsKey(request)) {
      long trial = Cl.clCreateCommandQueue(context, device, properties | Cl.PROFILING, new int[1]);
      if (trial == 0) {
        return properties;
      }
      Cl.clReleaseCommandQueue(trial);
      acceptsProfiling.put(request, true);
    }
    return properties | Cl.PROFILING;
  }

  public synchronized void created(long handle, @Nullable Disguise disguise) {
    learn(handle, disguise, false);
  }

  public void retained(long handle) {
    ClQueue queue = queues.get(handle);
    if (queue != null) {
      queue.references.updateAndGet(count -> count == 0 ? 0 : count + 1);
    }
  }

  public void released(long handle) {
    ClQueue queue = queues.get(handle);
    if (queue != null
        && queue.references.updateAndGet(count -> Math.max(0, count - 1)) == 0
        && queue.shadow != null) {
      queue.shadow.close();
    }
  }

  public void finishing(long handle) {
    ClQueue queue = live(handle);
    if (queue != null && queue.shadow != null) {
      queue.shadow.awaitCallsUnderWay();
    }
  }

  public @Nullable Disguise disguiseOf(long handle) {
    ClQueue queue = queues.get(handle);
    return queue == null ? null : queue.disguise;
  }

  /** Whether the event has times only because of the agent. */
  public boolean hidesTimesOf(long event) {
    long queue = event == 0 ? 0 : Info.EVENT.number(event, Cl.EVENT_QUEUE);
    return disguiseOf(queue) != null || programsQueue(queue) != queue;
  }

  /** The queue that a shadow queue stands for; any other queue is itself. */
  public long programsQueue(long handle) {
    for (ClQueue queue : queues.values()) {
      if (queue.shadow != null && queue.shadow.handle == handle) {
        return queue.handle;
      }
    }
    return handle;
  }

  /** Null for what is no queue. One that the agent did not see made gets a shadow queue. */
  @Nullable ClQueue get(long handle) {
    ClQueue queue = live(handle);
    return queue != null || handle == 0 ? queue : adopt(handle);
  }

  /**
   * The lane and the track of a queue that a hook has seen. It may be gone by now, so the driver is
   * not asked. For one thread.
   */
  ClQueue seenBelow(long handle, long deviceHandle, long properties) {
    long key = handle * 31 + deviceHandle * 2 + (properties & Cl.OUT_OF_ORDER);
    ClQueue queue = latestBelow.get(key);
    if (queue == null) {
      Device device = devices.use(deviceHandle);
      boolean inOrder = (properties & Cl.OUT_OF_ORDER) == 0;
      queue =
          Stream.of(queues.get(handle), below.get(handle))
              .filter(
                  known ->
                      known != null
                          && known.device.equals(device)
                          && EventPoller.isInOrder(known.lane) == inOrder)
              .findFirst()
              .orElse(null);
      if (queue == null) {
        queue = numbered(handle, device, properties, null, null);
        below.put(handle, queue);
      }
      latestBelow.put(key, queue);
    }
    return queue;
  }

  void releasedBelow(long handle) {
    below.remove(handle);
    latestBelow = new HandleCache<>(256);
  }

  synchronized void close() {
    closed = true;
    queues.values().forEach(Queues::closeShadow);
  }

  boolean areShadowsOver() {
    return queues.values().stream()
        .allMatch(queue -> queue.shadow == null || queue.shadow.isOver());
  }

  private @Nullable ClQueue live(long handle) {
    ClQueue cached = latest.get(handle);
    ClQueue queue = cached != null ? cached : queues.get(handle);
    return queue != null && queue.references.get() > 0 ? queue : null;
  }

  private synchronized @Nullable ClQueue adopt(long handle) {
    ClQueue queue = live(handle);
    return queue != null ? queue : learn(handle, null, !closed);
  }

  private @Nullable ClQueue learn(long handle, @Nullable Disguise disguise, boolean mayShadow) {
    long deviceHandle = Info.QUEUE.number(handle, Cl.QUEUE_DEVICE);
    if (deviceHandle == 0) {
      return null;
    }
    Device device = devices.use(deviceHandle);
    long properties = Info.QUEUE.number(handle, Cl.QUEUE_PROPERTIES);
    boolean untimed = (properties & (Cl.PROFILING | Cl.ON_DEVICE)) == 0;
    ShadowQueue shadow =
        untimed && mayShadow ? ShadowQueue.around(handle, deviceHandle, properties) : null;
    if (untimed && shadow == null && !closed) {
      log.warn(device.name() + " refuses profiling: its commands are counted but not timed");
    }
    if (queues.size() >= MAX_QUEUES) {
      queues.values().removeIf(queue -> queue.references.get() == 0);
    }
    // The driver has given the address of a released shadow queue to a new queue.
    queues.values().removeIf(queue -> queue.shadow != null && queue.shadow.handle == handle);
    ClQueue queue = numbered(handle, device, properties, disguise, shadow);
    closeShadow(queues.put(handle, queue));
    latest.put(handle, queue);
    return queue;
  }

  private ClQueue numbered(
      long handle,
      Device device,
      long properties,
      @Nullable Disguise disguise,
      @Nullable ShadowQueue shadow) {
    int serial = count.getAndIncrement();
    String name = "queue " + Integer.remainderUnsigned(serial, MAX_NAMES);
    return new ClQueue(
        serial,
        handle,
        device,
        symbols.queues.idOf(new DeviceQueue(device, "OPENCL", name)),
        properties,
        disguise,
        shadow);
  }

  private static void closeShadow(@Nullable ClQueue queue) {
    if (queue != null && queue.shadow != null) {
      queue.shadow.close();
    }
  }
}
