package dev.gpuagent.it.ranges;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds stages.c, beside.c and an NVTX tool against NVIDIA's headers. */
public final class StagesLibrary {
  static final Path FOLDER = Project.TARGET.resolve("stages");
  private static boolean built;

  private StagesLibrary() {}

  /** For the hardware check's bundle. */
  public static void main(String[] arguments) {
    build();
  }

  /** With a copy of NVTX 3 of its own. */
  public static Launch launch(Path folder, Object... words) {
    return launchWith("libstages.so", folder, words);
  }

  static Launch launchWith(String library, Path folder, Object... words) {
    return offer(library, new Launch(folder, words));
  }

  public static Launch offer(String library, Launch launch) {
    build();
    return launch.first(Project.library("jna")).flags("-Dstages=" + FOLDER.resolve(library));
  }

  /** The bundle has no compiler, and brings the results. */
  private static synchronized void build() {
    if (built || !Files.exists(Project.ROOT.resolve("it-tests/src/test/c"))) {
      return;
    }
    String script =
        """
        mkdir -p "$1/link"
        cc=(gcc -O2 -Wall -Werror -D_GNU_SOURCE -shared -fPIC -s -I"$2" -I"$2/linux" -isystem "$3/include" -isystem "$4/include")
        gcc -shared -xc /dev/null -Wl,-soname,libcuda.so.1 -o "$1/link/libcuda.so"
        stages=(it-tests/src/test/c/stages.c -Wl,--no-as-needed -L"$1/link" -lcuda)
        "${cc[@]}" "${stages[@]}" -Wl,-soname,libstages.so,-rpath,'$ORIGIN' -o "$1/libstages.so"
        "${cc[@]}" "${stages[@]}" -o "$1/libnvjpeg.so"
        "${cc[@]}" it-tests/src/test/c/beside.c -DPLUGIN -L"$1" -lstages -o "$1/libplugin.so"
        "${cc[@]}" it-tests/src/test/c/beside.c -DLENDER -o "$1/liblender.so"
        beside=(it-tests/src/test/c/beside.c -fopenmp -L"$1" -llender -Wl,-rpath,"$1")
        "${cc[@]}" "${beside[@]}" -DCOPY=First -o "$1/libfirst.so"
        "${cc[@]}" "${beside[@]}" -DCOPY=Second -o "$1/libsecond.so"
        "${cc[@]}" "${stages[@]}" -DSHARED_NVTX -L"$4/lib" -Wl,-rpath,"$4/lib" -lnvToolsExt -o "$1/libstages2.so"
        "${cc[@]}" it-tests/src/test/c/nvtx_tool.c -o "$1/libtool.so"
        rm -r "$1/link"
        """;
    new Command(
            Project.ROOT,
            "bash",
            "-ec",
            script,
            "build",
            FOLDER,
            Jdk.V17.tool("java").resolve("../../include").normalize(),
            Tools.fromConda("cuda-12").resolve("targets/x86_64-linux"),
            Tools.fromConda("nvtx").resolve("targets/x86_64-linux"))
        .run()
        .succeeded();
    built = true;
  }
}
