package dev.gpuagent.agent.live;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Frame;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.SpanWork;
import dev.gpuagent.model.Text;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChildSpansTest {
  private static final long ROOT = -1;

  @Test
  void aModelKeepsItsCostliestKernelsAndItsLines() {
    List<SpanWork> all = work(300, 1, 2);
    List<SpanWork> spans = ChildSpans.merged(all, ROOT);

    assertThat(spans).hasSize(26);
    assertThat(spans.subList(0, 24)).extracting(SpanWork::gpuNs).allMatch(ns -> ns >= 276);
    assertThat(spans.subList(24, 26)).extracting(SpanWork::name).containsOnly(Text.OTHERS);
    assertThat(timeBy(SpanWork::site, spans)).isEqualTo(timeBy(SpanWork::site, all));
  }

  @Test
  void linesGoBeforeParents() {
    List<SpanWork> all = work(300, 7, 100);
    List<SpanWork> spans = ChildSpans.merged(all, ROOT);

    assertThat(spans).hasSize(24 + 7);
    assertThat(timeBy(SpanWork::span, spans)).isEqualTo(timeBy(SpanWork::span, all));
  }

  @Test
  void whatFindsNoRoomIsLeftOutUntilSomeIsTaken() {
    ChildSpans waiting = new ChildSpans(0);
    RootSpan root = new RootSpan("trace", ROOT, true, null);
    IntStream.range(0, 2).forEach(i -> waiting.add(root, work(20, 1, 1)));
    assertThat(waiting.hasLeftOut()).isFalse();
    waiting.add(root, work(1, 1, 1));

    assertThat(waiting.hasLeftOut()).isTrue();
    assertThat(waiting.take()).hasSize(2);
    waiting.add(root, work(1, 1, 1));
    assertThat(waiting.take()).hasSize(1);
  }

  private static List<SpanWork> work(int kernels, int parents, int lines) {
    return IntStream.range(0, kernels)
        .mapToObj(
            i -> {
              Frame site = new Frame("App.run", "App.java", i % lines, Frame.Origin.APPLICATION);
              return new SpanWork(i % parents, site, "k" + i, null, 1, i, 0, i, 2L * i);
            })
        .toList();
  }

  private static <T> Map<T, Long> timeBy(Function<SpanWork, T> key, List<SpanWork> all) {
    return all.stream().collect(groupingBy(key, summingLong(SpanWork::gpuNs)));
  }
}
