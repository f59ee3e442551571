package dev.gpuagent.backends.sensors;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A GPU's hwmon folder. Which files it has differs by driver, model and kernel. The kernel adds a
 * counter up in 64 bits, so it does not wrap.
 */
final class HwmonSensor implements Sensor {
  private record Source(String file, Quantity quantity, double perUnit) {}

  /**
   * Of two for one quantity, the first counts. Intel's second counter leaves out the card's memory.
   */
  private static final List<Source> SOURCES =
      List.of(
          new Source("energy1_input", Quantity.ENERGY, 1e6),
          new Source("energy2_input", Quantity.ENERGY, 1e6),
          new Source("power1_input", Quantity.INSTANT_POWER, 1e6),
          new Source("power1_average", Quantity.AVERAGE_POWER, 1e6),
          new Source("temp1_input", Quantity.TEMPERATURE, 1e3),
          new Source("freq1_input", Quantity.CORE_CLOCK, 1e6),
          new Source("freq2_input", Quantity.MEMORY_CLOCK, 1e6));

  private final Path folder;
  private final Map<Quantity, Source> sources = new EnumMap<>(Quantity.class);

  HwmonSensor(Path folder) throws SensorException {
    this.folder = folder;
    SensorException failure = null;
    for (Source source : SOURCES) {
      Path file = folder.resolve(source.file);
      try {
        if (!sources.containsKey(source.quantity) && Files.exists(file)) {
          Attributes.number(file);
          sources.put(source.quantity, source);
        }
      } catch (SensorException e) {
        failure = e.or(failure);
      }
    }
    if (Collections.disjoint(sources.keySet(), PowerIntegrator.SOURCES)) {
      throw failure != null
          ? failure
          : new SensorException(folder + " has neither energy nor power");
    }
  }

  @Override
  public Set<Quantity> quantities() {
    return Collections.unmodifiableSet(sources.keySet());
  }

  @Override
  public double read(Quantity quantity) throws SensorException {
    Source source = requireNonNull(sources.get(quantity));
    return Attributes.number(folder.resolve(source.file)) / source.perUnit;
  }
}
