package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.recorder.FlatRecord;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CapturesTest {
  private final Captures captures = new Captures();

  @Test
  void holdsTheCallsDuringCapturesInWhateverOrderItHearsOfThem() {
    capture(2, 3);
    capture(8, 9);
    capture(6, 11);
    capture(7, 7);
    captures.begin(14);

    assertThat(held(0, 15)).containsExactly(2L, 3L, 6L, 7L, 8L, 9L, 10L, 11L, 14L, 15L);
  }

  @Test
  void oneThatBeganUnseenHoldsAllCallsUntilItsEnd() {
    capture(1, 1);
    captures.end(3);

    assertThat(held(0, 5)).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void oldCapturesGrowTogetherAndNoneIsForgotten() {
    LongStream.rangeClosed(1, 2000).forEach(i -> capture(2 * i, 2 * i));

    assertThat(held(0, 4)).containsExactly(2L, 3L, 4L);
    assertThat(held(3997, 4001)).containsExactly(3998L, 4000L);
  }

  private void capture(long startNs, long endNs) {
    captures.begin(startNs);
    captures.end(endNs);
  }

  private List<Long> held(long fromNs, long toNs) {
    FlatRecord call = new FlatRecord();
    return LongStream.rangeClosed(fromNs, toNs)
        .filter(
            timeNs -> {
              call.startNs = call.endNs = timeNs;
              return captures.mayHold(call);
            })
        .boxed()
        .toList();
  }
}
