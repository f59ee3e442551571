package dev.gpuagent.backends.sensors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.recorder.Log;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplerTest {
  private static final long TICK_NS = 20_000_000;
  private static final long START_NS = System.nanoTime();
  private static final Device SOUND = device(0, "sound", "Acme", "GPU");

  private final List<Event> events = new CopyOnWriteArrayList<>();
  private final List<String> driverCalls = new CopyOnWriteArrayList<>();
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final Sampler sampler = new Sampler(events::add, new Warnings(), List.of(new Driver()));

  @Test
  void theReadingsFollowTheirDescriptionAndCoverAllUntilTheClose() {
    sampler.mark(SOUND, deadline());
    sampler.read(SOUND);
    long closeNs = System.nanoTime();
    sampler.close(deadline());

    assertThat(events.get(0))
        .isInstanceOfSatisfying(
            SensorInfo.class,
            info -> assertThat(info).isEqualTo(new SensorInfo(SOUND, info.timeNs(), 5, 7, null)));
    assertThat(all(SensorSample.class)).anyMatch(sample -> sample.timeNs() >= closeNs);
    assertThat(driverCalls).containsExactly("open sound", "close");
  }

  @Test
  void aSensorThatFailsLeavesTheOthersAlone() {
    for (String fault : List.of("missing", "crashing")) {
      sampler.read(device(fault.length(), fault, "Acme", "GPU"));
    }
    EnergyMark start = sampler.mark(SOUND, deadline());
    OptionalDouble joules = joules(start, start, deadline());
    sampler.close(deadline());

    assertThat(all(SensorInfo.class).filter(info -> info.absentBecause() != null))
        .extracting(info -> info.device().name(), SensorInfo::absentBecause)
        .containsExactlyInAnyOrder(
            tuple("missing", "it is not there"),
            tuple("crashing", "the sensor could not be read: java.lang.UnsatisfiedLinkError"));
    assertThat(joules).hasValue(0);
    assertThat(warnings).isEmpty();
  }

  @Test
  void aDeviceThatNoDriverServesIsExplainedOnceAndWakesNoDriver() {
    Device cpu = device(0, "cpu", "Other", "CPU");
    sampler.read(cpu);
    sampler.read(device(1, "gpu", "Other", "GPU"));
    EnergyMark mark = sampler.mark(cpu, deadline());
    sampler.close(deadline());

    assertThat(all(SensorInfo.class).map(SensorInfo::absentBecause))
        .containsExactly(
            "the device is a CPU without a RAPL counter",
            "the device has no power sensor in NVML or Linux's hwmon");
    assertThat(joules(mark, mark, deadline())).isEmpty();
    assertThat(driverCalls).isEmpty();
  }

  @ParameterizedTest
  @Timeout(60)
  @CsvSource({
    "sleeping, it sleeps",
    "resting, it rests",
    "throwing, the sensor could not be read: java.lang.IllegalStateException"
  })
  void aFailureIsToldOnceAndTheReadingsGoOn(String name, String reason)
      throws InterruptedException {
    sampler.read(device(0, name, "Acme", "GPU"));
    while (events.stream()
        .dropWhile(event -> !(event instanceof SensorInfo info && info.absentBecause() != null))
        .noneMatch(SensorSample.class::isInstance)) {
      Thread.sleep(10);
    }
    sampler.close(deadline());

    assertThat(all(SensorInfo.class).map(SensorInfo::absentBecause))
        .containsOnlyOnce(reason)
        .last()
        .isNull();
  }

  @Test
  void afterTheCloseNothingIsOpened() {
    sampler.close(deadline());
    EnergyMark mark = sampler.mark(SOUND, deadline());

    assertThat(joules(mark, mark, deadline())).isEmpty();
    assertThat(events).isEmpty();
    assertThat(driverCalls).isEmpty();
  }

  private <T> Stream<T> all(Class<T> type) {
    return events.stream().filter(type::isInstance).map(type::cast);
  }

  /** It only turns a hang into a failure. */
  private static long deadline() {
    return System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
  }

  private static Device device(int id, String name, String vendor, String type) {
    return new Device(id, name, vendor, null, null, null, Map.of(Device.TYPE, type));
  }

  private interface Fault {
    void atRead(int number) throws SensorException;
  }

  private static final class Counter implements Sensor {
    private final Fault fault;
    private int reads;

    Counter(Fault fault) {
      this.fault = fault;
    }

    @Override
    public Cadence cadence() {
      return new Cadence(TICK_NS, 5, 7);
    }

    @Override
    public Set<Quantity> quantities() {
      return Set.of(Quantity.ENERGY);
    }

    @Override
    public double read(Quantity quantity) throws SensorException {
      fault.atRead(++reads);
      return Math.floorDiv(System.nanoTime() - START_NS, TICK_NS);
    }
  }

  private final class Driver implements SensorDriver {
    @Override
    public boolean serves(Device device) {
      return device.vendor().equals("Acme");
    }

    @Override
    public Sensor open(Device device) throws SensorException {
      driverCalls.add("open " + device.name());
      return switch (device.name()) {
        case "missing" -> throw new SensorException("it is not there");
        case "crashing" -> throw new UnsatisfiedLinkError();
        case "sleeping" -> {
          if (driverCalls.size() < 3) {
            throw new SensorException(SensorException.Kind.PASSING, "it sleeps");
          }
          yield new Counter(read -> {});
        }
        case "resting" ->
            new Counter(
                read -> {
                  if (read > 5 && read <= 5 + SensorPoller.NOTABLE_FAILURES) {
                    throw new SensorException("it rests");
                  }
                });
        case "throwing" ->
            new Counter(
                read -> {
                  if (read == 5) {
                    throw new IllegalStateException();
                  }
                });
        default -> new Counter(read -> {});
      };
    }

    @Override
    public void close() {
      driverCalls.add("close");
    }
  }

  private final class Warnings implements Log {
    @Override
    public void warn(String message) {
      warnings.add(message);
    }

    @Override
    public void detail(String message) {}
  }

  private static OptionalDouble joules(EnergyMark end, EnergyMark start, long deadlineNanos) {
    return Stream.ofNullable(end.since(start, deadlineNanos))
        .mapToDouble(EnergyMark.Drawn::joules)
        .findAny();
  }
}
