package dev.gpuagent.it.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Blas;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Libraries that launch from their own native code. */
class LibrariesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JOCL_POCL7"})
  void withoutNativeInterceptionABlasCallSpansAllItsKernels(ClStack stack) {
    Result run =
        PoclLog.keptBy(stack.launch(folder, Blas.class)).agent("native=off").run().succeeded();
    assertThat(run.messages()).isEmpty();
    Report.Site dot = Report.in(folder).whole().at(Blas.class, "dot").get(0);
    assertThat(List.of(dot.name(), dot.count(), dot.timing()))
        .isEqualTo(List.of("CLBlastSdot", 10L, "span"));

    PoclLog log = PoclLog.in(folder);
    List<PoclLog.Entry> markers = log.named("marker");
    long betweenMarkers = 0;
    for (int call = 1; call <= 10; call++) {
      long from = markers.get(2 * call).end();
      long to = markers.get(2 * call + 1).end();
      assertThat(log.named("Xdot").get(call).start()).isBetween(from, to);
      assertThat(log.named("XdotEpilogue").get(call).end()).isBetween(from, to);
      betweenMarkers += to - from;
    }
    assertThat(dot.gpuNs()).isEqualTo(betweenMarkers);
  }
}
