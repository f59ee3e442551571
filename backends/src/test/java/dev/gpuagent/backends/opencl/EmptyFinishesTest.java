package dev.gpuagent.backends.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class EmptyFinishesTest {
  private static final long MS = 1_000_000;

  private final EmptyFinishes finishes = new EmptyFinishes();

  @Test
  void longFinishesWithNothingBetweenShowWorkOnceAllCallsAreTold() {
    finish(5 * MS, round -> 1);
    assertThat(finishes.showWork(20 * MS)).isFalse();
    assertThat(finishes.showWork(100 * MS)).isTrue();
  }

  @Test
  void quickFinishesAndThoseOfOtherQueuesShowNone() {
    finish(MS / 10, round -> 1);
    finish(5 * MS, round -> round);
    assertThat(finishes.showWork(Long.MAX_VALUE)).isFalse();
  }

  @Test
  void anEnqueueExplainsThemEvenIfItIsToldLate() {
    finish(5 * MS, round -> 1);
    finishes.enqueued(200 * MS);
    assertThat(finishes.showWork(Long.MAX_VALUE)).isTrue();
    finishes.enqueued(29 * MS);
    assertThat(finishes.showWork(Long.MAX_VALUE)).isFalse();
  }

  @Test
  void soDoesOneThatIsToldEarly() {
    finishes.enqueued(89 * MS);
    finish(5 * MS, round -> 1);
    assertThat(finishes.showWork(Long.MAX_VALUE)).isFalse();
  }

  private void finish(long lengthNs, LongUnaryOperator queue) {
    for (long round = 0; round < 10; round++) {
      finishes.finished(queue.applyAsLong(round), round * 10 * MS, round * 10 * MS + lengthNs);
    }
  }
}
