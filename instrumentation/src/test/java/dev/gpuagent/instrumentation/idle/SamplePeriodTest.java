package dev.gpuagent.instrumentation.idle;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplePeriodTest {
  private static final long MS = 1_000_000;

  @ParameterizedTest
  @CsvSource({
    "0, 0, 15",
    "6, 0, 15",
    "6, 1.5, 15",
    "6, 10, 100",
    "6, 3600, 1000",
    "45, 0, 125",
    "3600, 12, 125",
    "3600, 50, 500",
    "3600, 3600, 1000"
  })
  void growsWithTheRunSoFarAndWithTheGap(int runSeconds, double gapSeconds, long periodMs) {
    SamplePeriod period = new SamplePeriod();
    for (long ns = 0; ns < runSeconds * 1000 * MS; ns += period.usualNs()) {
      period.countRound();
    }

    assertThat(period.afterSilenceNs((long) (gapSeconds * 1000 * MS))).isEqualTo(periodMs * MS);
  }
}
