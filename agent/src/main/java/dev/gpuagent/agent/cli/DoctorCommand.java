package dev.gpuagent.agent.cli;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.backends.cuda.CudaSurvey;
import dev.gpuagent.backends.opencl.ClDevices;
import dev.gpuagent.backends.sensors.NvmlDriver;
import dev.gpuagent.backends.sensors.NvmlSurvey;
import dev.gpuagent.backends.sensors.SensorException;
import dev.gpuagent.backends.sensors.SysfsDriver;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.host.TemporaryFile;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.instrumentation.stack.StackHash;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.Text;
import java.io.File;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts each driver as a recording would, and says what is missing. */
@Command(
    name = "doctor",
    description = "Show what can be recorded on this machine, and how to fix what cannot.")
final class DoctorCommand extends BaseCommand {
  @Option(
      names = {"-o", "--options"},
      paramLabel = "OPTIONS",
      description = "The agent's options; cupti= and tmpdir= matter here.")
  private String list = "";

  @Override
  public Integer call() {
    Options options;
    try {
      options = new OptionParser().read(list, "").options();
    } catch (BadOption e) {
      throw wrongUsage(String.valueOf(e.getMessage()));
    }
    TemporaryFile.useFolder(options.tmpdir);
    java();
    String problem = NativeLibraries.start();
    if (problem != null) {
      missing("Native", problem, "nothing can be recorded until the agent's native code loads");
      return 1;
    }
    ownLibrary();
    doors();
    openCl();
    cuda(options.cuptiPath);
    nvml();
    return 0;
  }

  private void java() {
    found("JDK", System.getProperty("java.vm.name") + " " + Runtime.version());
    Map<String, String> uses =
        new TreeMap<>(
            Map.of(
                "java.instrument",
                "-javaagent",
                "jdk.attach",
                "list, attach, status and stop",
                "jdk.management",
                "GC pauses"));
    uses.forEach(
        (module, use) -> {
          if (ModuleLayer.boot().findModule(module).isEmpty()) {
            missing(
                "JDK", "no module " + module + ", which is needed for " + use, "use a full JDK");
          }
        });
  }

  private void ownLibrary() {
    String slow = StackHash.whyUnsupported();
    if (!OwnLibrary.exists()) {
      missing(
          "Native",
          OwnLibrary.whyMissing(),
          "until then a launch costs several times as much, and CUDA events time CUDA instead of CUPTI");
    } else {
      found(
          "Native",
          slow == null
              ? "the agent's C library, with the quick way to take stacks"
              : "the agent's C library; stacks cost more here, as " + slow);
    }
  }

  private void doors() {
    found("Door", "the Java door sees JOCL, JCuda and LWJGL");
    String problem =
        !System.getProperty("os.name", "").equals("Linux")
            ? "it needs Linux"
            : !OwnLibrary.exists()
                ? OwnLibrary.whyMissing()
                : LibraryListener.worksHere() ? null : "it needs a HotSpot JVM";
    if (problem == null) {
      found("Door", "the native door sees any other caller of OpenCL, and with CUPTI of CUDA");
    } else {
      missing(
          "Door",
          "the native door is shut: " + problem,
          "until then other frameworks are not seen, but for CUDA work inside a hook= method");
    }
  }

  private void openCl() {
    String fix =
        "install the GPU's driver, or for a CPU device PoCL (Debian: pocl-opencl-icd ocl-icd-opencl-dev)";
    try {
      List<Device> devices = ClDevices.survey();
      devices.forEach(device -> found("OpenCL", describe(device)));
      devices.stream().filter(device -> !new NvmlDriver().serves(device)).forEach(this::energy);
      if (devices.isEmpty()) {
        missing("OpenCL", "the library is there, but no device", fix);
      }
    } catch (UnsatisfiedLinkError e) {
      missing("OpenCL", "no OpenCL library", fix);
    }
  }

  private void energy(Device device) {
    SysfsDriver driver = new SysfsDriver();
    String source = device.isCpu() ? "RAPL" : "hwmon";
    if (!driver.serves(device)) {
      missing(
          "Energy",
          device.name() + ": this system shows no " + source + " sensor for it",
          device.isCpu()
              ? "it needs Linux with the module intel_rapl_msr, outside a virtual machine; in a container, mount /sys and set GPUAGENT_SYSFS"
              : "it needs Linux, and an AMD GPU or an Intel card whose OpenCL tells its PCI address");
      return;
    }
    try {
      found(
          "Energy",
          device.name() + ", from " + source + ": " + labels(driver.open(device).quantities()));
    } catch (SensorException e) {
      missing(
          "Energy",
          device.name() + ": " + e.reason(),
          e.reason().endsWith(SysfsDriver.FORBIDDEN)
              ? "as root, chmod a+r that file and its like for other packages (Linux hides RAPL, as power can reveal what others compute)"
              : "try a newer kernel; times are recorded without");
    }
  }

  private static String labels(Collection<Quantity> quantities) {
    return quantities.stream().map(Quantity::label).collect(joining(", "));
  }

  private void cuda(@Nullable File cuptiPath) {
    String fix = "for JCuda programs, install NVIDIA's driver; in a container, pass the GPU in";
    try {
      CudaSurvey survey = CudaSurvey.take(cuptiPath);
      survey
          .devices()
          .forEach(
              device ->
                  found("CUDA", describe(device) + ", driver for CUDA " + survey.driverVersion()));
      if (survey.cuptiWorks()) {
        found("CUPTI", survey.cupti());
      } else {
        missing(
            "CUPTI",
            survey.cupti(),
            "install the CUDA toolkit, conda's cuda-cupti or pip's nvidia-cuda-cupti; until then CUDA events time the launches");
      }
      return;
    } catch (UnsatisfiedLinkError e) {
      missing("CUDA", "no CUDA driver", fix);
    } catch (IOException e) {
      missing("CUDA", Text.reason(e), fix);
    }
    missing("CUPTI", "not tried without a working CUDA driver", "fix CUDA first");
  }

  private void nvml() {
    NvmlSurvey survey = NvmlSurvey.take();
    if (survey.absentBecause() != null) {
      missing(
          "NVML",
          survey.absentBecause(),
          "an NVIDIA GPU's energy needs its driver; times are recorded without");
    }
    for (NvmlSurvey.Gpu gpu : survey.gpus()) {
      if (gpu.absentBecause() == null) {
        found(
            "NVML",
            gpu.name() + ", driver " + survey.driverVersion() + ": " + labels(gpu.readings()));
      } else {
        missing(
            "NVML",
            gpu.name() + ": " + gpu.absentBecause(),
            "energy needs a whole GPU; times are recorded without");
      }
    }
  }

  private static String describe(Device device) {
    return Stream.of(
            device.name(),
            device.details().get(Device.TYPE),
            device.architecture(),
            device.details().get("version"))
        .filter(Objects::nonNull)
        .collect(joining(", "));
  }

  private void found(String part, String text) {
    out().printf("%-7s found    %s%n", part, Text.printable(text));
  }

  private void missing(String part, String text, String fix) {
    out().printf("%-7s missing  %s%n%-7s   fix:   %s%n", part, Text.printable(text), "", fix);
  }
}
