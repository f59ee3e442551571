package dev.gpuagent.it.energy;

import dev.gpuagent.api.GpuMeter;
import dev.gpuagent.api.GpuReading;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** Meters work on two boards. Prints a name, nanoseconds, joules and watts for each reading. */
public final class Metering {
  private Metering() {}

  public static void main(String[] arguments) throws InterruptedException {
    GpuMeter early = GpuMeter.forAllDevices().start();
    Board first = new Board(0);
    Board second = new Board(1);
    first.launch("hot", 50);
    GpuMeter latecomer = GpuMeter.forDevice(0).start();
    first.launch("hot", 10);
    print("latecomer", latecomer.stop());
    second.launch("cool", 40).finish();
    first.finish();
    Thread.sleep(300);

    Map<String, GpuMeter> meters =
        new TreeMap<>(
            Map.of(
                "first", GpuMeter.forDevice(0),
                "second", GpuMeter.forDevice(1),
                "both", GpuMeter.forDevices(0, 1, 1),
                "all", GpuMeter.forAllDevices(),
                "unknown", GpuMeter.forDevices(0, 5)));
    meters.values().forEach(GpuMeter::start);
    first.launch("hot", 200);
    second.launch("cool", 200);
    // No synchronize: a meter waits by itself.
    meters.entrySet().stream()
        .map(meter -> new Thread(() -> print(meter.getKey(), meter.getValue().stop())))
        .peek(Thread::start)
        .toList()
        .forEach(Metering::join);
    print("early", early.stop());

    first.finish();
    Thread.sleep(300);
    GpuMeter again = meters.get("first").start();
    Thread.sleep(500);
    print("resting", again.stop());

    long before = System.nanoTime();
    again.start();
    first.launch("hot", 1).finish();
    GpuReading brief = again.stop();
    // Half a second may really have passed, on a busy machine.
    if (brief.joules().isPresent() && System.nanoTime() - before < 500_000_000) {
      throw new AssertionError("joules for less than the sensor can tell: " + brief);
    }
  }

  private static void join(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void print(String name, GpuReading reading) {
    System.out.println(
        String.join(
            " ",
            name,
            reading.gpuTime().map(Duration::toNanos).map(String::valueOf).orElse("NaN"),
            String.valueOf(reading.joules().orElse(Double.NaN)),
            String.valueOf(reading.meanWatts().orElse(Double.NaN))));
  }
}
