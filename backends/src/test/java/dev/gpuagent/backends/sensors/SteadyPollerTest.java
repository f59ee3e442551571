package dev.gpuagent.backends.sensors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Quantity;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SteadyPollerTest implements Sensor {
  private static final long MS = 1_000_000;

  private long nowNs;
  private boolean broken;
  private final SensorPoller poller;

  SteadyPollerTest() throws SensorException {
    poller = new SteadyPoller(this, () -> nowNs);
  }

  @Test
  void datesAReadingInTheMiddleOfItsReadAndKeepsThePace() {
    nowNs = 3 * MS;
    assertThat(poller.poll())
        .containsExactly(new SensorPoller.Reading(4 * MS, Map.of(Quantity.ENERGY, 7.0)));
    assertThat(poller.dueNs).isEqualTo(50 * MS);
    nowNs = 400 * MS;
    poller.poll();
    assertThat(poller.dueNs).as("after a stall").isEqualTo(450 * MS);
  }

  @Test
  void tellsOfManyFailuresInARowAndGoesOn() {
    for (int i = 1; i < 2 * SensorPoller.NOTABLE_FAILURES; i++) {
      broken = i != SensorPoller.NOTABLE_FAILURES;
      assertThat(poller.poll()).hasSize(broken ? 0 : 1);
      assertThat(poller.failure).isNull();
    }
    assertThat(poller.poll()).isEmpty();
    assertThat(poller.failure).isEqualTo("no energy");
    broken = false;
    assertThat(poller.poll()).hasSize(1);
    assertThat(poller.failure).isNull();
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
