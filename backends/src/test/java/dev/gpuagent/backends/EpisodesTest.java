package dev.gpuagent.backends;

import static dev.gpuagent.backends.Episodes.QUIET_NS;
import static dev.gpuagent.backends.Episodes.Turn.FIRST;
import static dev.gpuagent.backends.Episodes.Turn.NEWS;
import static dev.gpuagent.backends.Episodes.Turn.REPEAT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EpisodesTest {
  private final Episodes episodes = new Episodes();

  @Test
  void aLineIsNewsAgainOnlyAfterAQuietTime() {
    assertThat(LongStream.of(0, 1, 2, 3, 5).mapToObj(time -> episodes.turnOf(1, time * QUIET_NS)))
        .containsExactly(NEWS, REPEAT, REPEAT, REPEAT, NEWS);
  }

  @Test
  void manyLinesAreNoFlood() {
    assertThat(IntStream.range(0, 66).mapToObj(line -> episodes.turnOf(line, line)))
        .startsWith(NEWS, NEWS, NEWS, FIRST)
        .endsWith(FIRST, REPEAT, REPEAT);
    assertThat(episodes.turnOf(99, 2 * QUIET_NS)).isEqualTo(NEWS);
  }
}
