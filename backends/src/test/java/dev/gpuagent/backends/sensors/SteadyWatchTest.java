package dev.gpuagent.backends.sensors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuagent.model.Quantity;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SteadyWatchTest implements Sensor {
  private static final long MS = 1_000_000;

  private long nowNs;
  private boolean broken;
  private final Watch watch = new SteadyWatch(this, () -> nowNs);

  @Test
  void datesAReadingInTheMiddleOfItsReadAndKeepsThePace() throws SensorException {
    nowNs = 3 * MS;
    assertThat(watch.poll())
        .containsExactly(new Watch.Reading(4 * MS, Map.of(Quantity.ENERGY, 7.0)));
    assertThat(watch.dueNs()).isEqualTo(50 * MS);
    nowNs = 400 * MS;
    watch.poll();
    assertThat(watch.dueNs()).as("after a stall").isEqualTo(450 * MS);
  }

  @Test
  void givesUpOnlyAfterManyFailuresInARow() throws SensorException {
    for (int i = 1; i < 2 * Watch.MAX_FAILURES; i++) {
      broken = i != Watch.MAX_FAILURES;
      assertThat(watch.poll()).hasSize(broken ? 0 : 1);
    }
    assertThatThrownBy(watch::poll).hasMessage("no energy");
  }

  @Override
  public Cadence cadence() {
    return new Cadence(0, 0, 0);
  }

  @Override
  public Set<Quantity> quantities() {
    return Set.of(Quantity.TEMPERATURE, Quantity.ENERGY);
  }

  @Override
  public double read(Quantity quantity) throws SensorException {
    nowNs += 2 * MS;
    if (broken || quantity != Quantity.ENERGY) {
      throw new SensorException("no " + quantity.label());
    }
    return 7;
  }
}
