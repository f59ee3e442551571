package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Payload;
import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Copies of the agent's jar with one entry changed. */
public final class ChangedJar {
  private ChangedJar() {}

  /**
   * One whose bytecode interception does not know LWJGL, so that its tests serve for native
   * interception.
   */
  static Path blindToLwjgl(Path jar) throws IOException {
    Map<String, byte[]> classes = Payload.classesOf(jar);
    String known = "dev.gpuagent.backends.opencl.OpenClApi";
    String bytes = new String(classes.get(known), StandardCharsets.ISO_8859_1);
    assertThat(bytes).contains("org/lwjgl/opencl/CL10");
    classes.put(
        known,
        bytes.replace("lwjgl/opencl/CL", "lwjgl/unknown/X").getBytes(StandardCharsets.ISO_8859_1));
    Payload.replace(jar, classes);
    return jar;
  }

  /** One whose C is built with AddressSanitizer and UndefinedBehaviorSanitizer. */
  static Path sanitized(Path folder) throws IOException {
    Path library = folder.resolve("sanitized.so");
    String build =
        "gcc -O2 -g -Wall -Wextra -Werror -ffreestanding -shared -fPIC -fvisibility=hidden"
            + " -fsanitize=address,undefined -fno-sanitize-recover=all -Iinstrumentation/src/main/c"
            + " instrumentation/src/main/c/*.c backends/src/main/c/*/*.c -o \"$0\"";
    new Command(Project.ROOT, "bash", "-c", build, library).run().succeeded();
    Path jar = copy(folder);
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Path entry = zip.getPath("gpuagent-payload/linux-x86-64/libgpuagent.so");
      Files.delete(entry);
      Files.copy(library, entry);
    }
    return jar;
  }

  /** As on a system for which the jar has no C library. */
  public static Path withoutLibrary(Path jar) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Files.delete(zip.getPath("gpuagent-payload/linux-x86-64/libgpuagent.so"));
    }
    return jar;
  }

  public static Path withVersion(Path jar, String version) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Files.writeString(zip.getPath("gpuagent-payload/gpuagent-version.txt"), version);
    }
    return jar;
  }

  /** As a tool leaves it that unpacks a jar and packs it again. */
  public static Path recompressed(Path jar) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Path entry = zip.getPath("gpuagent-payload/classes");
      byte[] classes = Files.readAllBytes(entry);
      Files.delete(entry);
      Files.write(entry, classes);
    }
    return jar;
  }

  public static Path copy(Path folder) throws IOException {
    return Files.copy(Project.JAR, folder.resolve("changed.jar"));
  }
}
