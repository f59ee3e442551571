package dev.gpuagent.prelink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes the agent's classes quick to load and to compile, and puts them into one file. */
public final class Prelink {
  private static final String OWN = "dev.gpuagent.";

  /** Those that work for each launch. */
  private static final Pattern HOT =
      Pattern.compile(
          "dev.gpuagent.(model|recorder|backends.(cuda|opencl)|instrumentation.(calls|natives|stack)"
              + "|trace.perfetto|agent.output|analysis.findings)\\..*");

  /** Those that every recording loads. To inflate one takes half as long as to define it. */
  private static final Pattern STORED =
      Pattern.compile(
          "(dev.gpuagent.(?!agent.cli|analysis.(diff|lookup)|trace.(proto|merge))|com.sun.jna|net.bytebuddy).*");

  private Prelink() {}

  /** Takes a folder, whose class files it replaces with the file {@code classes}. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    Map<String, byte[]> classes = new TreeMap<>();
    Linker linker = new Linker(HOT.asMatchPredicate());
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        String name = folder.relativize(file).toString().replaceAll("[/\\\\]", ".");
        if (name.startsWith(OWN)) {
          linker.add(Files.readAllBytes(file));
        } else {
          classes.put(name.substring(0, name.lastIndexOf('.')), Files.readAllBytes(file));
        }
        Files.delete(file);
      }
    }
    classes.putAll(linker.link());
    Files.write(
        folder.resolve("classes"), ClassPack.write(classes, STORED.asMatchPredicate().negate()));
  }
}
