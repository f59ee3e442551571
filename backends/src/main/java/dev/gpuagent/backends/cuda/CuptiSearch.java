package dev.gpuagent.backends.cuda;

import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.host.SystemFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds libcupti where toolkits, conda and pip put it. */
final class CuptiSearch {
  private static final Pattern FILE_NAME =
      Pattern.compile("libcupti\\.so(?:\\.(\\d{2})(?:\\.\\d+)?)?|(?i:cupti64_[\\d.]+\\.dll)");

  /** Below a toolkit, a conda environment or a Python prefix. */
  private static final List<String> LIBRARY_FOLDERS =
      List.of(
          "",
          "extras/CUPTI/lib64",
          "lib64",
          "lib",
          "targets/*/lib",
          "Library/bin",
          "lib/python3*/*-packages/nvidia/cu*/lib",
          "Lib/site-packages/nvidia/cu*/bin");

  private final Map<String, String> environment;
  private final int driverMajor;

  CuptiSearch(Map<String, String> environment, int driverVersion) {
    this.environment = environment;
    this.driverMajor = driverVersion / 1000;
  }

  /** What the option {@code cupti} names: a file, or a folder to look in. */
  List<String> at(Path given) throws CuptiUnavailable {
    List<String> found =
        Files.isRegularFile(given)
            ? List.of(given.toAbsolutePath().toString())
            : below(given).toList();
    if (found.isEmpty()) {
      throw new CuptiUnavailable(
          "there is no libcupti for CUDA " + driverMajor + " or older at " + given);
    }
    return found;
  }

  /**
   * Paths, the best first. A library that was opened by its bare name would go on answering to it.
   */
  List<String> anywhere() {
    Stream<String> onLibraryPath =
        paths(Platform.isWindows() ? "PATH" : "LD_LIBRARY_PATH").flatMap(this::in);
    Stream<String> named =
        Stream.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV")
            .flatMap(this::paths)
            .flatMap(this::below);
    Stream<String> onPythonPath =
        paths("PYTHONPATH").flatMap(root -> expand(root, "nvidia/cu*/lib")).flatMap(this::in);
    Stream<String> usual =
        Stream.of(
                expand(Path.of("/"), "usr/local/cuda*"),
                Stream.of(Path.of("/opt/cuda"), Path.of("/opt/conda"), Path.of("/usr/local")),
                paths("HOME").map(home -> home.resolve(".local")))
            .flatMap(roots -> roots)
            .flatMap(this::below);
    Stream<String> onSystemPath = systemFolders().flatMap(this::in);
    return Stream.of(onLibraryPath, named, onPythonPath, usual, onSystemPath)
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  /** Those that the process has loaded. */
  static List<String> loaded() {
    return lines(Path.of("/proc/self/maps"))
        .filter(line -> line.matches(".* /.*/libcupti[^/]*\\.so[.\\d]*"))
        .map(line -> line.substring(line.indexOf(" /") + 1))
        .distinct()
        .toList();
  }

  private static Stream<Path> systemFolders() {
    return Stream.concat(
            entries(Path.of("/etc/ld.so.conf.d"), "*.conf")
                .flatMap(CuptiSearch::lines)
                .filter(line -> line.matches("/[!-~]*")),
            Stream.of("/usr/lib64", "/usr/lib"))
        .map(Path::of);
  }

  private static Stream<String> lines(Path file) {
    try {
      return SystemFiles.read(file.toFile()).lines();
    } catch (IOException e) {
      return Stream.empty();
    }
  }

  private Stream<Path> paths(String variable) {
    return Arrays.stream(environment.getOrDefault(variable, "").split(File.pathSeparator))
        // From Java 25 an empty name is the working folder, which nobody has named.
        .filter(entry -> !entry.isEmpty())
        .map(File::new)
        .filter(File::isDirectory)
        .map(File::toPath);
  }

  private Stream<String> below(Path root) {
    return LIBRARY_FOLDERS.stream().flatMap(pattern -> expand(root, pattern)).flatMap(this::in);
  }

  private Stream<String> in(Path folder) {
    return entries(folder, "*cupti*").filter(this::suitsDriver).map(Path::toString);
  }

  private boolean suitsDriver(Path file) {
    Matcher name = FILE_NAME.matcher(String.valueOf(file.getFileName()));
    return name.matches()
        && (name.group(1) == null || Integer.parseInt(name.group(1)) <= driverMajor);
  }

  private static Stream<Path> expand(Path root, String pattern) {
    Stream<Path> found = Stream.of(root);
    for (String step : pattern.split("/", -1)) {
      found =
          step.contains("*")
              ? found.flatMap(folder -> entries(folder, step))
              : found.map(folder -> folder.resolve(step));
    }
    return found;
  }

  /** In descending order, which puts newer versions first. */
  private static Stream<Path> entries(Path folder, String glob) {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
      stream.forEach(found::add);
    } catch (IOException | DirectoryIteratorException e) {
      return Stream.empty();
    }
    return found.stream().sorted(Comparator.reverseOrder());
  }
}
