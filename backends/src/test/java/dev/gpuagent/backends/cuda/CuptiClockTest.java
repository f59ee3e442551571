package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CuptiClockTest {
  private static final long MS = 1_000_000;
  private static final long EPOCH = 1_700_000_000_000L * MS;

  private long hostNs = 100 * MS;
  private long aheadNs = EPOCH;
  private final CuptiClock clock = new CuptiClock(() -> hostNs + aheadNs, () -> hostNs);

  @ParameterizedTest
  @ValueSource(longs = {3_600_000, -3_600_000, 2000, -2000})
  void workBeforeAcrossAndAfterAStepKeepsItsPlace(long stepMs) {
    readAt(10_000);
    aheadNs += stepMs * MS;
    readAt(10_100);
    readAt(10_200);

    assertThat(toHost(EPOCH + 9900 * MS, EPOCH + 9901 * MS)).isEqualTo(new Span(9900 * MS, MS));
    assertThat(toHost(aheadNs + 10_150 * MS, aheadNs + 10_151 * MS))
        .isEqualTo(new Span(10_150 * MS, MS));
    assertThat(toHost(EPOCH + 9950 * MS, aheadNs + 10_150 * MS))
        .isEqualTo(new Span(9950 * MS, 200 * MS));
  }

  @Test
  void aSmallStepChangesNoDurationOnEitherSide() {
    readAt(10_000);
    aheadNs -= 20 * MS;
    readAt(10_100);

    for (long startMs = 9900; startMs < 10_050; startMs++) {
      assertThat(toHost(EPOCH + startMs * MS, EPOCH + (startMs + 30) * MS).durationNs())
          .isEqualTo(30 * MS);
    }
  }

  @Test
  void followsDriftAndRefusesWhatEndsBeforeItStarts() {
    aheadNs += 50_000;
    readAt(200);

    assertThat(toHost(aheadNs + 150 * MS, aheadNs + 151 * MS)).isEqualTo(new Span(150 * MS, MS));
    assertThat(toHost(aheadNs + 151 * MS, aheadNs + 150 * MS)).isNull();
  }

  private record Span(long startNs, long durationNs) {}

  private Span toHost(long start, long end) {
    return clock.map(start, end) ? new Span(clock.startNs, clock.durationNs) : null;
  }

  private void readAt(long hostMs) {
    hostNs = hostMs * MS;
    clock.calibrate();
  }
}
