package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Libraries that a JNI library loads, and that act in their constructors. */
class ConstructorsIT {
  private static final String REGISTERS =
      """
      #include <CL/cl.h>
      extern void (*late_plugin_work)(void);
      static void work(void) {
        cl_platform_id platform; cl_device_id device; cl_int zero = 0;
        clGetPlatformIDs(1, &platform, 0);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
        cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
        clEnqueueWriteBuffer(queue, clCreateBuffer(context, 0, 4, 0, 0), CL_TRUE, 0, 4, &zero, 0, 0, 0);
      }
      __attribute__((constructor)) static void start(void) { late_plugin_work = work; }
      """;

  /** A wait for the hooks would end only with the agent's patience, of 10 s. */
  private static final String LOOKS_UP =
      """
      #include <stdio.h>
      #include <time.h>
      void late_look_up(void);
      __attribute__((constructor)) static void start(void) {
        time_t before = time(0);
        late_look_up();
        puts(time(0) - before < 10 ? "went on" : "waited for itself");
        fflush(stdout);
      }
      """;

  @TempDir Path folder;

  @Test
  void oneThatIsNeverLookedUpInIsNamedWithAFixThatWorks() {
    assertThat(withPlugin(REGISTERS, "-lOpenCL").agent().run().succeeded().messages())
        .first()
        .asString()
        .contains("began to use OpenCL unnoticed", "native=on", "LD_PRELOAD");

    Result run =
        withPlugin(REGISTERS, "-lOpenCL")
            .environment("LD_PRELOAD", "libOpenCL.so.1")
            .agent("native=on")
            .run();
    assertThat(run.succeeded().messages()).isEmpty();
    assertThat(Report.in(folder).whole().count("write buffer")).isEqualTo(1);
  }

  @Test
  void oneThatHoldsTheLoadersLockIsNotMadeToWait() {
    assertThat(withPlugin(LOOKS_UP, "-lc").agent().run().succeeded().out()).isEqualTo("went on\n");
  }

  private Launch withPlugin(String source, String library) {
    Launch launch = Way.withLate(new Launch(folder, Host.class, folder.resolve("plugin.so")));
    new Command(
            folder,
            "gcc",
            "-w",
            "-DCL_TARGET_OPENCL_VERSION=120",
            "-shared",
            "-fPIC",
            Project.write(folder.resolve("plugin.c"), source),
            "-o",
            "plugin.so",
            Project.TARGET.resolve("liblate.so"),
            library)
        .run()
        .succeeded();
    return launch;
  }

  /** Loads the plugin that its argument names. */
  public static final class Host {
    public static void main(String[] arguments) {
      Late.plugIn(arguments[0]);
    }
  }
}
