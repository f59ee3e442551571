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
      String name = Attributes.text(zone.resolve("name"));
      if (name.startsWith("package")) {
        add(new Counter(zone, name.replaceFirst("-die-.*", "")));
      }
    }
    if (packages.isEmpty()) {
      throw new SensorException(powercap + " has no zone for a CPU package");
    }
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

  /**
   * A package of several dies has a zone for each. Intel's dies count apart, but some kernels show
   * an AMD package's one counter in every die's zone, and only the values tell which it is.
   */
  private void add(Counter zone) throws SensorException {
    for (Counter known : packages) {
      if (known.owner.equals(zone.owner) && known.isShownBy(zone)) {
        return;
      }
    }
    packages.add(zone);
  }

  /** It starts again from 0 at the end of its range, which takes minutes. */
  private static final class Counter {
    private final String owner;
    private final Path file;
    private final long range;
    private long latest;
    private long total;

    Counter(Path zone, String owner) throws SensorException {
      this.owner = owner;
      file = zone.resolve("energy_uj");
      range = Attributes.number(zone.resolve("max_energy_range_uj"));
      latest = Attributes.number(file);
    }

    long read() throws SensorException {
      long now = Attributes.number(file);
      total += between(latest, now);
      latest = now;
      return total;
    }

    /** Whether the other's value lies between two of its own, read just before and after. */
    boolean isShownBy(Counter other) throws SensorException {
      long before = Attributes.number(file);
      long shown = Attributes.number(other.file);
      return between(before, shown) <= between(before, Attributes.number(file));
    }

    private long between(long earlier, long later) {
      return later - earlier + (later < earlier ? range : 0);
    }
  }
}
