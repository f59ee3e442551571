package dev.gpuagent.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ApiTest {
  @Test
  void misuseShowsWithoutTheAgentToo() {
    GpuMeter meter = GpuMeter.forDevice(0);

    assertThatIllegalStateException().isThrownBy(meter::stop);
    assertThatIllegalStateException().isThrownBy(meter.start()::start);
    assertThatIllegalArgumentException().isThrownBy(() -> GpuMeter.forDevice(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> GpuMeter.forDevices(0, -1));
    assertThatIllegalArgumentException().isThrownBy(GpuMeter::forDevices);
    assertThatNullPointerException().isThrownBy(() -> GpuRange.open(null));
  }

  @Test
  void aReadingTellsZeroFromNotMeasured() {
    GpuReading reading = new GpuReading(0, 12.34, Double.NaN);

    assertThat(reading.gpuTime()).contains(Duration.ZERO);
    assertThat(reading.joules()).hasValue(12.34);
    assertThat(reading.meanWatts()).isEmpty();
    assertThat(reading).hasToString("GPU time 0.000 ms, energy 12.3 J, mean power not measured");
  }
}
