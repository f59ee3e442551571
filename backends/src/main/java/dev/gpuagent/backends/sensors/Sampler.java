package dev.gpuagent.backends.sensors;

import dev.gpuagent.backends.sensors.Watch.Reading;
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
import java.util.concurrent.CopyOnWriteArrayList;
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
  private final Map<Device, EnergyCurve> curves = new ConcurrentHashMap<>();
  private final List<Subject> subjects = new CopyOnWriteArrayList<>();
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
  public void watch(Device device) {
    if (!curves.containsKey(device)) {
      admit(device);
    }
  }

  /**
   * Marks this instant, for {@link EnergyMark#joulesSince}. If the device's sensor is still being
   * opened, waits for that first, until the {@link System#nanoTime} deadline at most.
   */
  public EnergyMark mark(Device device, long deadlineNanos) {
    watch(device);
    return curves.computeIfAbsent(device, unwatched -> endedCurve()).mark(deadlineNanos);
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
    curves.values().forEach(EnergyCurve::end);
  }

  private synchronized void admit(Device device) {
    if (closing != null || curves.containsKey(device)) {
      return;
    }
    SensorDriver driver = drivers.stream().filter(d -> d.serves(device)).findFirst().orElse(null);
    if (driver == null) {
      curves.put(device, endedCurve());
      absent(
          device,
          device.isCpu()
              ? "the device is a CPU without a RAPL counter"
              : "the device has no power sensor in NVML or Linux's hwmon");
      return;
    }
    Subject subject = new Subject(device, driver);
    curves.put(device, subject.curve);
    subjects.add(subject);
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
        subjects.forEach(subject -> absent(subject.device, String.valueOf(faults.reason())));
      }
    } finally {
      curves.values().forEach(EnergyCurve::end);
      drivers.forEach(SensorDriver::close);
    }
  }

  /** Reads what is due, and sleeps. False once all is read. */
  private boolean attend() {
    long sleepNs = LONGEST_SLEEP_NS;
    for (Subject subject : subjects) {
      sleepNs = Math.min(sleepNs, subject.attend());
    }
    Closing end = closing;
    if (end != null) {
      long leftNs = end.deadlineNs - System.nanoTime() - SHUTDOWN_NS;
      if (leftNs <= 0 || subjects.stream().allMatch(s -> s.curve.endedOrCovers(end.requestedNs))) {
        return false;
      }
      sleepNs = Math.min(sleepNs, leftNs);
    }
    OwnThreads.pause(sleepNs);
    return !closed;
  }

  private void absent(Device device, String reason) {
    log.detail("no energy for " + device.name() + ": " + reason);
    emit(new SensorInfo(device, System.nanoTime(), 0, 0, reason));
  }

  private void emit(Event event) {
    if (!closed) {
      out.accept(event);
    }
  }

  private static EnergyCurve endedCurve() {
    EnergyCurve curve = new EnergyCurve(System::nanoTime);
    curve.end();
    return curve;
  }

  /** A device that may have a sensor. */
  private final class Subject {
    final EnergyCurve curve = new EnergyCurve(System::nanoTime);
    private final Device device;
    private final SensorDriver driver;
    private @Nullable Watch watch;

    Subject(Device device, SensorDriver driver) {
      this.device = device;
      this.driver = driver;
    }

    /** Does what is due, and returns how long it is until more will be. */
    long attend() {
      try {
        if (watch == null) {
          watch = open();
        }
        if (watch.dueNs() - System.nanoTime() <= 0) {
          for (Reading reading : watch.poll()) {
            record(reading);
          }
          if (watch.started()) {
            curve.start();
          }
        }
        return watch.dueNs() - System.nanoTime();
      } catch (SensorException e) {
        giveUp(e.reason());
      } catch (RuntimeException | LinkageError e) {
        giveUp("the sensor could not be read: " + e);
      }
      return LONGEST_SLEEP_NS;
    }

    private Watch open() throws SensorException {
      Sensor sensor = driver.open(device);
      Sensor.Cadence cadence = sensor.cadence();
      Watch opened =
          cadence.tickNs() == 0
              ? new SteadyWatch(sensor, System::nanoTime)
              : new TickWatch(sensor, System::nanoTime);
      log.detail("the sensor of " + device.name() + " reads " + sensor.quantities());
      emit(
          new SensorInfo(
              device,
              System.nanoTime(),
              cadence.instantWindowNs(),
              cadence.averageWindowNs(),
              null));
      return opened;
    }

    private void record(Reading reading) throws SensorException {
      curve.add(reading);
      reading
          .values()
          .forEach((what, value) -> emit(new SensorSample(device, reading.timeNs(), what, value)));
    }

    void giveUp(String reason) {
      subjects.remove(this);
      absent(device, reason);
      curve.end();
    }
  }
}
