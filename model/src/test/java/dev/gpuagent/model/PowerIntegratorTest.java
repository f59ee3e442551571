package dev.gpuagent.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PowerIntegratorTest {
  private static final long TICK_NS = 100_000_000;

  private final PowerIntegrator integrator = new PowerIntegrator();

  @ParameterizedTest
  @CsvSource({
    "ENERGY, 100 110 130, 30, 2",
    "ENERGY, 100 100 130, 30, 2",
    "ENERGY, 100 NaN 130, 30, 2",
    "ENERGY, 100 110 0 130 140, 40, 4",
    "ENERGY, 100 110 0 0 140, 40, 4",
    "ENERGY, 100 110 1e9 130, 30, 3",
    "ENERGY, 100 110 5 15 25, 30, 3",
    "ENERGY, 100 110 1e9 1000000010, 20, 2",
    "INSTANT_POWER, 10 20 30, 5, 2",
    "INSTANT_POWER, 10 0 1e6 30, 9, 3",
    "AVERAGE_POWER, 10 20 0 0 0 0 30 40, 6, 2",
    "TEMPERATURE, 10 20, 0, 0"
  })
  void aFaultCostsOnlyTheTimeThatCannotBeKnown(
      Quantity source, String readings, double joules, int ticks) {
    List<EnergyStep> steps = new ArrayList<>();
    long timeNs = 0;
    for (String reading : readings.split(" ", -1)) {
      timeNs += TICK_NS;
      Optional.ofNullable(integrator.add(source, timeNs, Double.parseDouble(reading)))
          .ifPresent(steps::add);
    }

    assertThat(steps.stream().mapToDouble(EnergyStep::joules).sum())
        .isCloseTo(joules, within(1e-9));
    assertThat(steps.stream().mapToLong(EnergyStep::lengthNs).sum()).isEqualTo(ticks * TICK_NS);
  }

  @Test
  void aBetterSourceTakesOverAndNoTimeCountsTwice() {
    integrator.add(Quantity.ENERGY, 0, 100);
    integrator.add(Quantity.INSTANT_POWER, 0, 50);

    assertThat(integrator.add(Quantity.INSTANT_POWER, TICK_NS, 50))
        .isEqualTo(new EnergyStep(0, TICK_NS, 5));
    assertThat(integrator.add(Quantity.ENERGY, 2 * TICK_NS, 112))
        .isEqualTo(new EnergyStep(TICK_NS, 2 * TICK_NS, 6));
    assertThat(integrator.add(Quantity.INSTANT_POWER, 3 * TICK_NS, 50)).isNull();
  }
}
