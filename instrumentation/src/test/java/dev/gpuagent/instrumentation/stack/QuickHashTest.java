package dev.gpuagent.instrumentation.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.SiteRules;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuickHashTest {
  private final List<String> warnings = new ArrayList<>();
  private final Log log =
      new Log() {
        @Override
        public void warn(String message) {
          warnings.add(message);
        }

        @Override
        public void detail(String message) {}
      };
  private boolean confused;

  @Test
  void aHashThatSeesOnlyTheTopOfTheStackIsNeverUsed() {
    QuickHash quick = new QuickHash(() -> null, () -> hashOfTop(20), log);
    quick.start();
    assertThat(quick.ofCurrentThread()).isZero();
    assertThat(quick.describe()).endsWith("it failed its self-check");
  }

  @Test
  void oneMismatchTurnsItOffForGood() {
    QuickHash quick = new QuickHash(() -> null, () -> confused ? 42 : hashOfTop(1000), log);
    quick.start();
    Budget budget = new Budget(Budget.MIN_BYTES, ByteBuffer::allocate);
    CallPaths paths =
        new CallPaths(
            CallPaths.class.getName(),
            new Origins(name -> false, name -> false),
            new Recorder(budget, SiteRules.DEFAULT, true, log).symbols.paths,
            ByteBuffer.allocate(4096),
            4096,
            quick);
    confused = true;

    int one = paths.learn(paths.quickHash(), new Throwable());
    assertThat(paths.find(paths.quickHash())).isEqualTo(one);
    int other = paths.learn(paths.quickHash(), new Throwable());

    assertThat(other).isNotEqualTo(one);
    assertThat(warnings).singleElement().asString().contains("off from now on");
    quick.start();
    assertThat(paths.find(paths.quickHash())).isEqualTo(CallPaths.UNKNOWN);
  }

  private static long hashOfTop(int frames) {
    return StackWalker.getInstance()
        .walk(all -> all.limit(frames).map(Object::toString).toList())
        .hashCode();
  }
}
