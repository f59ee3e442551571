package dev.gpuagent.recorder;

import dev.gpuagent.model.BusyTime;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.totals.Folding;
import dev.gpuagent.model.totals.TimeDetail;
import dev.gpuagent.model.totals.TotalsTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What has changed since one reader last came: totals, losses, readings and pauses. The recorder
 * never waits for that reader.
 */
public final class Feed {
  private static final int EVENT_BYTES = 48;

  /**
   * For so many bytes of its size, one instance of a range stays apart, so that a window can cut
   * between them.
   */
  private static final int INSTANCE_SHARE = 4096;

  /** The same for the ids, by which an instance is found on the timeline. */
  private static final int ID_SHARE = 1024;

  /** Whether its reader writes a timeline too. */
  boolean keepsTimeline;

  final List<BusyTime> busyByDevice = new ArrayList<>();

  private final Lock lock;
  private final Symbols symbols;
  private final Faults faults;
  private final int bytes;
  private final boolean detailed;
  private final Expander expander;
  private Changes changes;

  // For the reader alone: what it has taken, and how far it has come with that.
  private @Nullable Changes taken;
  private int announcedDevices;

  private volatile boolean wanted;
  private volatile boolean fillingUp;
  private volatile @Nullable Thread reader;

  private final class Changes {
    final Folding folding =
        new Folding(3L * bytes / 4, Distribution.BITS, () -> {}).frugal().passing();
    final TimeDetail time = new TimeDetail(3L * bytes / 16);
    final TotalsTable totals =
        new TotalsTable(
            folding,
            symbols.paths.rules,
            detailed,
            time,
            (key, startNs, endNs) -> busy(key.device()).add(startNs, endNs));
    final Deque<Event> moments = new ArrayDeque<>();
    final Deque<Event> ids = new ArrayDeque<>();
    int instances;
  }

  /** Keeps what no table adds up. */
  private final EventVisitor moments =
      new EventVisitor() {
        @Override
        public void on(SensorInfo info) {
          changes.moments.add(info);
        }

        @Override
        public void on(GcPause pause) {
          keep(pause, 4);
        }

        /** Energy needs the readings of power alone, so these are the last to be turned away. */
        @Override
        public void on(SensorSample sample) {
          keep(sample, sample.quantity().compareTo(Quantity.AVERAGE_POWER) <= 0 ? 1 : 4);
        }
      };

  Feed(Lock lock, Symbols symbols, Faults faults, int bytes, boolean detailed) {
    this.lock = lock;
    this.symbols = symbols;
    this.faults = faults;
    this.bytes = bytes;
    this.detailed = detailed;
    expander = new Expander(symbols);
    changes = new Changes();
  }

  /** Waits until the time is up, much has gathered, or the recording has ended. */
  public void await(long nanoseconds) {
    reader = Thread.currentThread();
    long deadlineNs = System.nanoTime() + nanoseconds;
    while (!wanted && deadlineNs - System.nanoTime() > 0) {
      OwnThreads.pause(deadlineNs - System.nanoTime());
    }
    wanted = false;
  }

  /**
   * Hands over all that has gathered. The sink may take as long as it likes. If it throws, the next
   * call goes on with the same event.
   */
  public void take(EventSink sink) {
    deliver(sink);
    Changes none = new Changes();
    lock.lock();
    try {
      taken = changes;
      changes = none;
      fillingUp = false;
    } finally {
      lock.unlock();
    }
    deliver(sink);
  }

  /** Whether the reader should take it now, before its time. */
  public boolean isFillingUp() {
    return fillingUp;
  }

  void announceDevices(EventSink sink) {
    for (; announcedDevices < symbols.devices().size(); announcedDevices++) {
      sink.accept(new DeviceFound(symbols.devices().get(announcedDevices)));
    }
  }

  void add(Records records, int from, int to) {
    int failedAt = from - 2;
    for (int index = from; index < to; ) {
      try {
        index = expander.expand(records, index, index + 1, changes.totals);
      } catch (RuntimeException | Error fault) {
        // It costs this record alone, unless the last one failed too, as on a full heap.
        faults.costly = fault;
        if (failedAt == index - 1) {
          throw fault;
        }
        failedAt = index++;
      }
    }
    if (changes.folding.bytes() > bytes / 8 || changes.time.isFillingUp()) {
      fillUp();
    }
  }

  void add(Event event) {
    if (event instanceof InstanceTotals
        && keepsTimeline
        && changes.instances++ < bytes / INSTANCE_SHARE) {
      changes.moments.add(event);
    } else if ((event instanceof RangeInstance || event instanceof InstancePart)
        && keepsTimeline
        && changes.ids.size() < bytes / ID_SHARE) {
      changes.ids.add(event);
      if (changes.ids.size() >= bytes / ID_SHARE / 4) {
        fillUp();
      }
    } else {
      changes.totals.accept(event);
      moments.accept(event);
    }
  }

  public void wake() {
    if (!wanted) {
      wanted = true;
      LockSupport.unpark(reader);
    }
  }

  private void fillUp() {
    if (!fillingUp) {
      fillingUp = true;
      wake();
    }
  }

  private void keep(Event moment, int rank) {
    int room = bytes / 4 / EVENT_BYTES / rank;
    if (changes.moments.size() >= room / 4) {
      fillUp();
    }
    if (changes.moments.size() < room) {
      changes.moments.add(moment);
    } else {
      add(
          new Loss(
              System.nanoTime(),
              Loss.Kind.UNRECORDED,
              "readings and pauses that the option memory= had no room for",
              1));
    }
  }

  private void deliver(EventSink sink) {
    announceDevices(sink);
    if (taken != null) {
      // Work comes before readings, as the energy fit goes ahead when it has the readings.
      taken.totals.drain(sink);
      for (Deque<Event> events : List.of(taken.moments, taken.ids)) {
        for (; !events.isEmpty(); events.remove()) {
          sink.accept(events.element());
        }
      }
      taken = null;
    }
  }

  BusyTime busy(Device device) {
    while (busyByDevice.size() <= device.id()) {
      Device next = symbols.devices().get(busyByDevice.size());
      busyByDevice.add(
          new BusyTime(
              (startNs, endNs, busyNs) -> changes.totals.addBusy(next, startNs, endNs, busyNs)));
    }
    return busyByDevice.get(device.id());
  }
}
