package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Quantity;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The sum of the counters of all CPU packages. */
final class RaplSensor implements Sensor {
  private final List<Counter> packages = new ArrayList<>();

  RaplSensor(Path powercap) throws SensorException {
    // A package holds the zones with a second number, and "psys" holds the packages.
    for (Path zone : Attributes.list(powercap, "intel-rapl:\\p{XDigit}+")) {
      if (Attributes.text(zone.resolve("name")).startsWith("package")) {
        packages.add(new Counter(zone));
      }
    }
    if (packages.isEmpty()) {
      throw new SensorException(powercap + " has no zone for a CPU package");
    }
  }

  @Override
  public Cadence cadence() {
    return new Cadence(0, 0, 0);
  }

  @Override
  public Set<Quantity> quantities() {
    return Set.of(Quantity.ENERGY);
  }

  @Override
  public double read(Quantity quantity) throws SensorException {
    long microjoules = 0;
    for (Counter counter : packages) {
      microjoules += counter.read();
    }
    return microjoules / 1e6;
  }

  /** It starts again from 0 at the end of its range, which takes minutes. */
  private static final class Counter {
    private final Path file;
    private final long range;
    private long latest;
    private long total;

    Counter(Path zone) throws SensorException {
      file = zone.resolve("energy_uj");
      range = Attributes.number(zone.resolve("max_energy_range_uj"));
      latest = Attributes.number(file);
    }

    long read() throws SensorException {
      long now = Attributes.number(file);
      total += now - latest + (now < latest ? range : 0);
      latest = now;
      return total;
    }
  }
}
