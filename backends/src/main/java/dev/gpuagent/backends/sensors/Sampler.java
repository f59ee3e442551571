package dev.gpuagent.backends.sensors;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.sensors.EnergyCurve.State;
import dev.gpuagent.backends.sensors.SensorPoller.Reading;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the sensors of the devices in use into events, on one daemon thread. */
public final class Sampler {
  private static final long LONGEST_SLEEP_NS = 1_000_000_000;

  /** Sampling stops this long before the deadline, to leave the drivers time to shut down. */
  private static final long SHUTDOWN_NS = 20_000_000;

  private record Closing(long requestedNs, long deadlineNs) {}

  private final Consumer<Event> out;
  private final Log log;
  private final List<SensorDriver> drivers;
  private final Map<Device, Subject> subjects = new ConcurrentHashMap<>();
  private @Nullable Thread thread;
  private volatile @Nullable Closing closing;
  private volatile boolean closed;

  /** {@code out} is called on several threads, and must not block. */
  public Sampler(Consumer<Event> out, Log log, List<SensorDriver> drivers) {
    this.out = out;
    this.log = log;
    this.drivers = drivers;
  }

  /** Starts reading the device's sensor, or says why not. Returns at once; may be repeated. */
  public void read(Device device) {
    if (!subjects.containsKey(device)) {
      admit(device);
    }
  }

  /**
   * Marks this instant, for {@link EnergyMark#since}. If the device's sensor is still being opened,
   * waits for that first, until the {@link System#nanoTime} deadline at most.
   */
  public EnergyMark mark(Device device, long deadlineNanos) {
    read(device);
    return requireNonNull(subjects.get(device)).curve.mark(deadlineNanos);
  }

  /**
   * Takes the readings that cover the work done so far, if the {@link System#nanoTime} deadline
   * leaves time for them, and ends the thread. No event follows.
   */
  public void close(long deadlineNanos) {
    Thread running;
    synchronized (this) {
      if (closing == null) {
        closing = new Closing(System.nanoTime(), deadlineNanos);
      }
      running = thread;
    }
    try {
      if (running != null) {
        LockSupport.unpark(running);
        TimeUnit.NANOSECONDS.timedJoin(running, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    closed = true;
    silence();
  }

  private synchronized void admit(Device device) {
    if (subjects.containsKey(device)) {
      return;
    }
    SensorDriver driver =
        closing != null
            ? null
            : drivers.stream().filter(d -> d.serves(device)).findFirst().orElse(null);
    Subject subject = new Subject(device, driver);
    subjects.put(device, subject);
    if (closing != null) {
      subject.curve.become(State.SILENT);
      return;
    } else if (driver == null) {
      subject.giveUp(
          device.isCpu()
              ? "the device is a CPU without a RAPL counter"
              : "the device has no power sensor in NVML or Linux's hwmon");
      return;
    }
    try {
      if (thread == null) {
        Thread fresh = OwnThreads.create("gpuagent-sampler", this::run);
        fresh.start();
        thread = fresh;
      }
      LockSupport.unpark(thread);
    } catch (OutOfMemoryError | SecurityException e) {
      subject.giveUp("the sampler's thread did not start: " + e);
    }
  }

  private void run() {
    try {
      Faults faults = new Faults(log);
      if (!faults.persist("energy is no longer measured", false, this::attend)) {
        subjects.values().forEach(subject -> subject.giveUp(String.valueOf(faults.reason())));
      }
    } finally {
      silence();
      drivers.forEach(SensorDriver::close);
    }
  }

  /** Reads what is due, and sleeps. False once all is read. */
  private boolean attend() {
    long sleepNs = LONGEST_SLEEP_NS;
    for (Subject subject : subjects.values()) {
      sleepNs = Math.min(sleepNs, subject.attend());
    }
    Closing end = closing;
    if (end != null) {
      long leftNs = end.deadlineNs - System.nanoTime() - SHUTDOWN_NS;
      if (leftNs <= 0
          || subjects.values().stream().allMatch(s -> s.curve.isSilentOrPast(end.requestedNs))) {
        return false;
      }
      sleepNs = Math.min(sleepNs, leftNs);
    }
    OwnThreads.pause(sleepNs);
    return !closed;
  }

  private void silence() {
    subjects.values().forEach(subject -> subject.curve.become(State.SILENT));
  }

  private void emit(Event event) {
    if (!closed) {
      out.accept(event);
    }
  }

  /** A device that may have a sensor. */
  private final class Subject {
    final EnergyCurve curve = new EnergyCurve(System::nanoTime);
    private final Device device;

    /** Null if there is no use in trying. */
    private volatile @Nullable SensorDriver driver;

    private @Nullable SensorPoller poller;
    private Sensor.Cadence cadence = new Sensor.Cadence(0, 0, 0);
    private long dueNs = System.nanoTime();
    private boolean failing;

    Subject(Device device, @Nullable SensorDriver driver) {
      this.device = device;
      this.driver = driver;
    }

    /** Does what is due, and returns how long it is until more will be. */
    long attend() {
      SensorDriver source = driver;
      long waitNs = dueNs - System.nanoTime();
      if (source == null || waitNs > 0) {
        return source == null ? LONGEST_SLEEP_NS : waitNs;
      }
      try {
        poller = poller == null ? open(source) : poller;
        poll(poller);
        dueNs = poller.dueNs;
      } catch (SensorException e) {
        driver = e.kind == SensorException.Kind.PASSING ? source : null;
        retry(e.reason);
      } catch (RuntimeException | LinkageError e) {
        driver = poller == null ? null : source;
        retry("the sensor could not be read: " + e);
      }
      return dueNs - System.nanoTime();
    }

    void giveUp(String reason) {
      driver = null;
      fail(reason);
    }

    private void retry(String reason) {
      dueNs = System.nanoTime() + (failing ? SensorPoller.SLOW_RETRY_NS : SensorPoller.RETRY_NS);
      fail(reason);
    }

    private SensorPoller open(SensorDriver source) throws SensorException {
      Sensor sensor = source.open(device);
      cadence = sensor.cadence();
      log.detail("the sensor of " + device.name() + " reads " + sensor.quantities());
      return cadence.tickNs() == 0
          ? new SteadyPoller(sensor, System::nanoTime)
          : new TickPoller(sensor, System::nanoTime);
    }

    private void poll(SensorPoller open) {
      boolean first = !open.started;
      List<Reading> readings = open.poll();
      if (open.failure != null) {
        fail(open.failure);
      } else if (open.started && (first || failing)) {
        failing = false;
        emit(
            new SensorInfo(
                device,
                System.nanoTime(),
                cadence.instantWindowNs(),
                cadence.averageWindowNs(),
                null));
        curve.become(State.READING);
      }
      for (Reading reading : readings) {
        curve.add(reading);
        reading
            .values()
            .forEach(
                (what, value) -> emit(new SensorSample(device, reading.timeNs(), what, value)));
      }
    }

    /** Tells of it once, however long it lasts. */
    private void fail(String reason) {
      if (!failing) {
        failing = true;
        log.detail("no energy for " + device.name() + ": " + reason);
        emit(new SensorInfo(device, System.nanoTime(), 0, 0, reason));
        curve.become(State.SILENT);
      }
    }
  }
}
