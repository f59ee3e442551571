package dev.gpuagent.agent.cli;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.agent.GpuApis;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.backends.sensors.SensorCheck;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.host.TemporaryFile;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.model.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
    Options options = options(list);
    TemporaryFile.useFolder(options.tmpdir);
    Checkup checkup = new Checkup(out());
    checkJava(checkup);
    String problem = NativeLibraries.start();
    if (problem != null) {
      checkup.missing(
          "Native", problem, "nothing can be recorded until the agent's native code loads");
      return 1;
    }
    checkOwnLibrary(checkup);
    checkInterception(GpuApis.all(), checkup);
    List<Device> devices = new ArrayList<>();
    GpuApis.all().forEach(api -> devices.addAll(api.check(options.forApis, checkup)));
    new SensorCheck(checkup).run(devices);
    return 0;
  }

  private static void checkJava(Checkup checkup) {
    checkup.found("JDK", System.getProperty("java.vm.name") + " " + Runtime.version());
    checkModule("java.instrument", "-javaagent", checkup);
    checkModule("jdk.attach", "list, attach, status and stop", checkup);
    checkModule("jdk.management", "GC pauses", checkup);
  }

  private static void checkModule(String module, String use, Checkup checkup) {
    if (ModuleLayer.boot().findModule(module).isEmpty()) {
      checkup.missing(
          "JDK", "no module " + module + ", which is needed for " + use, "use a full JDK");
    }
  }

  private static void checkOwnLibrary(Checkup checkup) {
    String slow = QuickHash.whyUnsupported();
    if (!OwnLibrary.exists()) {
      checkup.missing(
          "Native",
          OwnLibrary.whyMissing(),
          "until then a launch costs several times as much, and CUDA events time CUDA instead of"
              + " CUPTI");
    } else if (slow == null) {
      checkup.found("Native", "the agent's C library, with the quick way to take stacks");
    } else {
      checkup.found("Native", "the agent's C library; stacks cost more here, as " + slow);
    }
  }

  private static void checkInterception(List<GpuApi> apis, Checkup checkup) {
    Stream<String> bindings =
        apis.stream()
            .flatMap(api -> api.bindings().stream())
            .flatMap(binding -> Stream.ofNullable(binding.name()));
    checkup.found(
        "Calls", "bytecode interception sees " + bindings.distinct().collect(joining(", ")));
    String problem =
        !OwnLibrary.ON_LINUX
            ? "it needs Linux"
            : !OwnLibrary.exists()
                ? OwnLibrary.whyMissing()
                : LibraryListener.worksHere() ? null : "it needs a HotSpot JVM";
    if (problem == null) {
      checkup.found(
          "Calls", "native interception sees any other caller of OpenCL, and with CUPTI of CUDA");
    } else {
      checkup.missing(
          "Calls",
          "native interception is off: " + problem,
          "until then other frameworks are not seen, but for CUDA work inside a hook= method");
    }
  }
}
