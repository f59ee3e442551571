package dev.gpuagent.it.harness;

import dev.gpuagent.prelink.ClassPack;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The class files that the agent's jar hides, by their names with dots. */
public final class Payload {
  private static final String ENTRY = "gpuagent-payload/classes";

  private Payload() {}

  public static Map<String, byte[]> classesOf(Path jar) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      return ClassPack.read(Files.readAllBytes(zip.getPath(ENTRY)));
    }
  }

  public static void replace(Path jar, Map<String, byte[]> classes) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("noCompression", "true"))) {
      Files.delete(zip.getPath(ENTRY));
      Files.write(zip.getPath(ENTRY), ClassPack.write(classes, name -> false));
    }
  }
}
