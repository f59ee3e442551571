package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A track stays one track, however often the writer's tables start afresh. */
class TracksIT {
  @TempDir Path folder;

  @Test
  void aStreamAThreadAndACounterHaveOneTrackEach() {
    Stream<String> names = IntStream.range(0, 900).mapToObj(i -> i + "k".repeat(1000));
    Object[] words = Stream.concat(Stream.of(NamedKernel.class), names).toArray();
    new Launch(folder, words).onStandIn().agent().run().succeeded();
    Command.gpuagent(folder, "merge", "-o", "merged.pftrace", Launch.TRACE).run().succeeded();

    for (String trace : List.of(Launch.TRACE, "merged.pftrace")) {
      List<List<String>> answers =
          Perfetto.query(
              folder.resolve(trace),
              "select count(distinct name) from gpu_slice",
              "select count(distinct track_id), count(distinct context_id) from gpu_slice",
              "select count(distinct track_id) from slice where category = 'launch'",
              "select count(*) from counter_track where name = 'GPU 0 energy'");

      assertThat(answers)
          .containsExactly(List.of("900"), List.of("1\t1"), List.of("1"), List.of("1"));
    }
  }
}
