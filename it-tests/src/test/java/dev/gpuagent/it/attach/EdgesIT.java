package dev.gpuagent.it.attach;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import jcuda.driver.CUfunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first and the last moments of a recording, in a program that is at work all the time. */
class EdgesIT {
  @TempDir Path folder;

  /** Launches one kernel in each instance, until it is ended. */
  public static final class Requests {
    public static void main(String[] arguments) {
      Runnable launch = arguments[0].equals("cuda") ? cuda() : openCl();
      for (int i = 0; ; i++) {
        try (GpuRange request = GpuRange.open("request", i)) {
          launch.run();
        }
        if (i == 0) {
          System.out.println("ready");
        }
        LockSupport.parkNanos(500_000);
      }
    }

    private static Runnable cuda() {
      CUfunction spin = new CudaDevice(0).kernel("spin");
      return () -> {
        cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(10_000), null);
        cuCtxSynchronize();
      };
    }

    private static Runnable openCl() {
      OpenCl cl = OpenCl.open();
      Object queue = cl.queue(0);
      Object add = cl.kernel("add", cl.buffer(1), 1);
      return () -> {
        cl.launch(queue, add, 1);
        cl.finish(queue);
      };
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cuda", "opencl"})
  void anAttachHasNoInstanceWithoutItsWorkAndNoWorkFromAfterItsStop(String api) {
    Launch launch =
        api.equals("cuda")
            ? new Launch(folder, Requests.class, api).onStandIn()
            : ClStack.JNA.launch(folder, Requests.class, api);
    try (Running program = launch.flags(AttachIT.LISTENING).start().awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", program.pid(), "-d", "2s", "-f", Launch.TRACE)
          .run()
          .succeeded();
    }

    assertThat(withWorkInEachInstance().sites()).hasSize(1);
  }

  @Test
  void aDelayEndsWithNoInstanceThatNativeInterceptionCameTooLateFor() {
    try (Running program =
        ClStack.JNA
            .launch(folder, Requests.class, "opencl")
            .flags(AttachIT.LISTENING)
            .agent("delay=3s")
            .start()) {
      program.awaitOutput("ready");
      program.await(
          "some work",
          () ->
              Command.gpuagent(folder, "status", program.pid())
                  .run()
                  .out()
                  .matches("(?s).* \\d{3,} operations.*"));
      Command.gpuagent(folder, "stop", program.pid()).run().succeeded();
    }

    withWorkInEachInstance();
  }

  private Report withWorkInEachInstance() {
    Report report = Report.in(folder).exact();
    long launches = report.sites().stream().mapToLong(Report.Site::count).sum();
    assertThat(report.instances().get(0).count()).isBetween(1L, launches);
    return report;
  }
}
