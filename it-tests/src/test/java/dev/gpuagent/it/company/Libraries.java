package dev.gpuagent.it.company;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import java.nio.file.Path;

/** The C libraries of these tests. */
final class Libraries {
  private static final Path FOLDER = Project.TARGET.resolve("company");

  static {
    String script =
        """
        mkdir -p "$0" && cd "$0"
        build() { gcc -O2 -Wall -Werror -D_GNU_SOURCE -shared -fPIC -o "lib$1.so" "$sources/$2.c" "${@:3}"; }
        sources=$1
        build company neighbour -I"$2" -I"$2/linux" -fno-plt -Wl,-z,relro,-z,now
        build wraps-dlsym wrapper
        build looks-up wrapper -DLOOKS_UP
        build linked greedy_driver -DCOMPILER
        build opened greedy_driver -DCOMPILER -Wl,-z,relro,-z,now
        build constructor greedy_driver -DCOMPILER -DIN_CONSTRUCTOR
        build driver greedy_driver -Wl,--hash-style=sysv -L. -llinked -Wl,-rpath,'$ORIGIN'
        build shim greedy_driver -L. -llinked -Wl,-rpath,'$ORIGIN' -DENTRY=clGetExtensionFunctionAddress_pfn
        unzip -qoj "$3" linux-x64/libasyncProfiler.so
        """;
    new Command(
            Project.ROOT,
            "bash",
            "-ec",
            script,
            FOLDER,
            Project.ROOT.resolve("it-tests/src/test/c"),
            Jdk.V17.tool("java").resolve("../../include").normalize(),
            Project.artifact("tools.profiler:async-profiler:4.1"))
        .run()
        .succeeded();
  }

  private Libraries() {}

  static Path named(String name) {
    return FOLDER.resolve("lib" + name + ".so");
  }

  /** For any program that uses {@link Neighbour}. */
  static Launch withNeighbour(Launch launch) {
    return launch.flags("-Dlibraries=" + FOLDER);
  }
}
