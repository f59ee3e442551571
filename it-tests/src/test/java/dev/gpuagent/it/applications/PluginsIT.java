package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.PluginHost;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Class loaders that hide their parent, two in turn. */
class PluginsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"V17", "V25"})
  void eachPluginHasItsOwnBinding(Jdk jdk) throws IOException {
    // JOCL's own switch for loading its native library more than once.
    run(jdk, "-DuniqueLibraryNames=true");
  }

  @ParameterizedTest
  @EnumSource(names = {"V17", "V25"})
  void pluginsThatShareTheHostsBindingAreUnloaded(Jdk jdk) throws IOException {
    assertThat(run(jdk, "-Dshared=org.jocl.").out()).endsWith("unloaded 2\n");
  }

  private Result run(Jdk jdk, String flag) throws IOException {
    Path classes = Packaging.program(folder.resolve("plugin"));
    Path library = Packaging.library(folder.resolve("helpers.jar"));
    Result run =
        new Launch(folder, PluginHost.class, classes, library, Packaging.JOCL)
            .on(jdk)
            .flags(flag)
            .agent("app=" + Awkward.class.getName())
            .run()
            .succeeded();
    assertThat(run.out()).startsWith("result 200\nresult 200\n");
    assertThat(run.messages()).isEmpty();
    assertThat(Report.in(folder).whole().countAt(Awkward.class, "launch")).isEqualTo(400);
    return run;
  }
}
