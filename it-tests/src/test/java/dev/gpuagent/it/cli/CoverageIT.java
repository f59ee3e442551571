package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each function of a binding is either recorded, or knowingly left alone. */
class CoverageIT {
  @ParameterizedTest
  @CsvSource({
    "org.jocl.CL, opencl.OpenClCalls",
    "org.lwjgl.opencl.CL30, opencl.OpenClCalls",
    "jcuda.driver.JCudaDriver, cuda.CudaCalls",
    "jcuda.runtime.JCuda, cuda.CudaCalls",
    "org.lwjgl.cuda.CU, cuda.CudaCalls"
  })
  void noFunctionIsOverlooked(String binding, String table) throws Exception {
    List<String> ignored =
        Project.read(Project.TEST_CLASSES.resolve("dev/gpuagent/it/cli/ignored-functions.txt"))
            .lines()
            .filter(line -> !line.startsWith("#"))
            .toList();
    List<URL> modules = new ArrayList<>();
    for (String module : List.of("model", "recorder", "backends", "instrumentation")) {
      modules.add(Project.ROOT.resolve(module + "/target/classes").toUri().toURL());
    }
    Set<String> overlooked = new TreeSet<>();
    int recorded = 0;
    try (URLClassLoader agent = new URLClassLoader(modules.toArray(URL[]::new))) {
      Method handlerOf =
          agent.loadClass("dev.gpuagent.backends." + table).getMethod("handlerOf", String.class);
      for (Method function :
          Class.forName(binding, false, getClass().getClassLoader()).getMethods()) {
        String name = function.getName();
        if (handlerOf.invoke(null, name) != null) {
          recorded++;
        } else if (name.matches("(cl|cu|cuda)[A-Z].*")
            && ignored.stream().noneMatch(name.replaceFirst("^cu(da)?", "")::matches)) {
          overlooked.add(name);
        }
      }
    }
    assertThat(overlooked).isEmpty();
    assertThat(recorded).isGreaterThan(40);
  }
}
