package dev.gpuagent.it.systems;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Quirks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.ChangedJar;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.binding.Jocl;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a Mac is expected to be like: no library of the agent's, and a clock in other units. */
class MacIT {
  @TempDir Path folder;

  @Test
  void timesInTheHostsTicksAreRightFromTheFirstCommand() throws IOException {
    Path jar = ChangedJar.withoutLibrary(ChangedJar.copy(folder));
    Launch launch =
        PoclLog.keptBy(Quirks.under(new Launch(folder, Awkward.class, "plain"), "mach-ticks"));
    Result run =
        launch.flags("-javaagent:" + jar + "=file=run.pftrace," + ClStack.SKIP).run().succeeded();

    assertThat(run.messages()).isEmpty();
    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Awkward.class, "launch")).isEqualTo(200);
    assertThat(report.gpuNs("add"))
        .isCloseTo(PoclLog.nanosecondsIn(folder, "add"), within(200 * 42L));
  }

  @Test
  void anotherUnitIsFoundOnTheWayAndSaid() {
    Result run =
        Quirks.under(new Launch(folder, Slow.class), "microseconds").agent().run().succeeded();
    assertThat(run.err().replaceAll("\\s+", " "))
        .containsPattern("not complete: .*clock counts in units of (9[89]\\d|1\\.0[01]e\\+03) ns");
    assertThat(Report.in(folder).complete()).isFalse();
  }

  /** Launches far apart, so that a stall of the machine is small beside the gaps. */
  public static final class Slow {
    public static void main(String[] arguments) throws InterruptedException {
      Jocl cl = new Jocl();
      var queue = cl.queue(0);
      var kernel = cl.kernel("add", cl.buffer(1), 1);
      for (int i = 0; i < 16; i++) {
        cl.launch(queue, kernel, 1);
        cl.finish(queue);
        Thread.sleep(300);
      }
    }
  }
}
