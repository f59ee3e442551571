package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CuptiSearchTest {
  private static final int DRIVER_12_4 = 12_040;

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "LD_LIBRARY_PATH, libcupti.so.12",
    "CUDA_HOME, extras/CUPTI/lib64/libcupti.so.12",
    "CUDA_HOME, targets/x86_64-linux/lib/libcupti.so.11.8",
    "CUDA_PATH, extras/CUPTI/lib64/cupti64_2024.1.1.dll",
    "CONDA_PREFIX, lib/libcupti.so.12",
    "VIRTUAL_ENV, lib/python3.12/site-packages/nvidia/cuda_cupti/lib/libcupti.so.12",
    "PYTHONPATH, nvidia/cuda_cupti/lib/libcupti.so.12"
  })
  void findsItWhereUsersHaveIt(String variable, String place) throws IOException {
    Path home = root.resolve("my tools");
    String library = create(home.resolve(place));
    assertThat(new CuptiSearch(Map.of(variable, home.toString()), DRIVER_12_4).anywhere())
        .startsWith(library);
  }

  @Test
  void prefersTheNewestThatTheDriverCanRun() throws Exception {
    String oldest = create(root.resolve("lib/libcupti.so.11.8"));
    String fitting = create(root.resolve("lib/libcupti.so.12"));
    create(root.resolve("lib/libcupti.so.13"));
    create(root.resolve("lib/libcupti_static.a"));
    assertThat(new CuptiSearch(Map.of(), DRIVER_12_4).at(root)).containsExactly(fitting, oldest);
  }

  @Test
  void takesAGivenFileByAnyName() throws Exception {
    String library = create(root.resolve("renamed.so"));
    assertThat(new CuptiSearch(Map.of(), DRIVER_12_4).at(Path.of(library)))
        .containsExactly(library);
  }

  @Test
  void namesAGivenFolderThatHasNone() {
    assertThatThrownBy(() -> new CuptiSearch(Map.of(), DRIVER_12_4).at(root))
        .hasMessageContaining(root.toString());
  }

  private static String create(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.createFile(file).toString();
  }
}
