package dev.gpuagent.instrumentation.calls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.RootSpan;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SpansTest {
  private final Spans spans = new Spans();

  @Test
  void onlyTheLatestThatHaveEndedAreKept() {
    Request open = begin(-1);
    LongStream.rangeClosed(1, 3 * Spans.ENDED).forEach(id -> spans.end(spans.add(id, open, true)));

    assertThat(kept(3 * Spans.ENDED)).hasSize(Spans.ENDED).startsWith(2L * Spans.ENDED + 1);
    assertThat(spans.find(-1).request()).isSameAs(open);
  }

  @Test
  void ofThoseThatNeverEndTheRootsStayLongest() {
    Request open = begin(-1);
    LongStream.rangeClosed(1, 3 * Spans.MOST).forEach(id -> spans.add(id, open, true));

    assertThat(kept(3 * Spans.MOST)).hasSizeLessThan(Spans.MOST).endsWith(3L * Spans.MOST);
    assertThat(spans.find(-1).request()).isSameAs(open);
  }

  @Test
  void aRootThatIsForgottenHasEnded() {
    Request first = begin(-1);
    LongStream.rangeClosed(1, Spans.MOST).forEach(this::begin);

    assertThat(spans.find(-1)).isNull();
    assertThat(first.open.end()).isFalse();
  }

  private Request begin(long id) {
    Request request = Request.metLate(new RootSpan("trace", id, true, null), "name");
    spans.add(id, request, true);
    return request;
  }

  private long[] kept(long last) {
    return LongStream.rangeClosed(1, last).filter(id -> spans.find(id) != null).toArray();
  }
}
