package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Tools;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the agent's table of CUDA's functions against NVIDIA's headers. */
class CudaTablesIT {
  /** A function with one of these words is a gap, unless it is named below. */
  private static final Pattern TELLING =
      Pattern.compile(
          "Launch|Memcpy|Memset|[aA]lloc|Free|Synchronize|Prefetch|Async$|Trim|Array(3D)?(Create|Destroy)");

  /** They describe work that another call runs, or order it, or only ask. */
  private static final Pattern TELLING_BUT_IDLE =
      Pattern.compile(
          "Graph(Add|Exec)?(Memcpy|Memset|MemAlloc|MemFree)Node.*|(Signal|Wait)ExternalSemaphoresAsync"
              + "|StreamAttachMemAsync|MemAddressFree|MemGetAllocation.*|MemRetainAllocationHandle");

  /** The families that neither run work nor take or free the device's memory. */
  private static final Pattern IDLE =
      Pattern.compile(
          "(Init|Get|Set|Peek|Choose|Create|Destroy|Import|Flush|Device|Driver|Runtime|Thread|Ctx|GreenCtx|ExecutionCtx|Dev"
              + "|Module|Library|Kernel|Link|Func|Param|Occupancy|Event|Stream|Graph|UserObject|Pointer|Ipc|Tex|Surf|TensorMap"
              + "|Array|MipmappedArray|ExternalMemory|Multicast|Checkpoint|Coredump|Logs|Host(Get))(?![a-z]{3}).*|Graphics.*"
              + "|Mem(Get|Set|Advise|Address|Range|Export|Import|HostGet|Pool(Get|Set|Export|Import)).*");

  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void describesEveryFunctionThatRunsWorkOrTakesOrFreesMemory(int major) throws Exception {
    Path headers = Tools.fromConda("cuda-" + major).resolve("targets/x86_64-linux/include");
    List<String> functions =
        Stream.of("cuda.h", "cuda_runtime_api.h")
            .flatMap(file -> found("CUDA(?:RT)?API +(cu\\w+) *\\(", headers.resolve(file)))
            .map(name -> name.replaceFirst("(_v\\d+|_ptsz|_ptds)+$", ""))
            .distinct()
            .toList();
    List<String> gaps = new ArrayList<>();
    try (URLClassLoader agent = agentsClasses()) {
      Method table =
          agent
              .loadClass("dev.gpuagent.backends.cuda.CudaCalls")
              .getMethod("handlerOf", String.class);
      for (String function : functions) {
        String name = function.replaceFirst("^cu(da)?", "");
        Pattern idle = TELLING.matcher(name).find() ? TELLING_BUT_IDLE : IDLE;
        if (table.invoke(null, function) == null && !idle.matcher(name).matches()) {
          gaps.add(function);
        }
      }
    }

    assertThat(functions).hasSizeGreaterThan(600).contains("cuLaunchKernelEx", "cudaMalloc");
    assertThat(gaps).isEmpty();
    assertThat(
            Stream.of("driver", "runtime")
                .flatMap(
                    api ->
                        found(
                            "_CBID_SIZE *= *(\\d+)", headers.resolve("cupti_" + api + "_cbid.h"))))
        .as("the ids that cuda_calls.c has room for")
        .hasSize(2)
        .allMatch(ids -> Integer.parseInt(ids) <= 1024);
  }

  private static Stream<String> found(String regex, Path header) {
    return Pattern.compile(regex)
        .matcher(Project.read(header))
        .results()
        .map(each -> each.group(1));
  }

  private static URLClassLoader agentsClasses() throws Exception {
    List<URL> folders = new ArrayList<>(List.of(Project.library("jna").toUri().toURL()));
    for (String module : List.of("model", "recorder", "instrumentation", "backends")) {
      folders.add(Project.ROOT.resolve(module + "/target/classes").toUri().toURL());
    }
    return new URLClassLoader(folders.toArray(URL[]::new));
  }
}
