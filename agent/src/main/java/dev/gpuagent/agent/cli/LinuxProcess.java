package dev.gpuagent.agent.cli;

import dev.gpuagent.model.Text;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What /proc tells of a process. */
record LinuxProcess(long pid) {
  private static final Pattern OPTIONS_VARIABLE =
      Pattern.compile("(JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS)=(.*)", Pattern.DOTALL);

  static boolean isLinux() {
    return Files.exists(Path.of("/proc/self/status"));
  }

  /** Only those whose mappings this user may read, as an attach must too. */
  static List<LinuxProcess> jvms() {
    return ProcessHandle.allProcesses()
        .map(process -> new LinuxProcess(process.pid()))
        .filter(LinuxProcess::isReadableJvm)
        .toList();
  }

  private boolean isReadableJvm() {
    try {
      return isJvm();
    } catch (IOException goneOrForeign) {
      return false;
    }
  }

  boolean isJvm() throws IOException {
    return mappings().contains("/libjvm.so");
  }

  List<String> commandLine() throws IOException {
    return List.of(
        new String(read("cmdline").getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8)
            .split("\0"));
  }

  /** "" for a field that this kernel lacks. */
  String status(String field) throws IOException {
    return read("status")
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1).strip())
        .findFirst()
        .orElse("");
  }

  String effectiveUser() throws IOException {
    return status("Uid").split("\\s+", -1)[1];
  }

  String mappings() throws IOException {
    return read("maps");
  }

  /** Also what is in argument files and in the variables that the JVM reads. */
  List<String> jvmFlags() throws IOException {
    List<String> texts = new ArrayList<>();
    for (String argument : read("cmdline").split("\0", -1)) {
      Path named = file(argument.startsWith("@/") ? "root" : "cwd");
      File file = new File(named.toFile(), argument.replaceFirst("^@", ""));
      boolean inFile = argument.startsWith("@") && file.isFile();
      texts.add(inFile ? Files.readString(file.toPath(), StandardCharsets.ISO_8859_1) : argument);
    }
    Arrays.stream(read("environ").split("\0", -1))
        .map(OPTIONS_VARIABLE::matcher)
        .filter(Matcher::matches)
        .forEach(match -> texts.add(match.group(2)));
    return List.of(String.join(" ", texts).split("[\\s\"']+", -1));
  }

  boolean listensForAttach() throws IOException {
    String[] ids = (pid + " " + status("NSpid")).strip().split("\\s+", -1);
    return Files.exists(file("root/tmp/.java_pid" + ids[ids.length - 1]));
  }

  boolean hasOwnMounts() throws IOException {
    return !Files.readSymbolicLink(file("ns/mnt"))
        .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/mnt")));
  }

  /** Whether the path is the same file for it. */
  boolean sees(Path absolute) throws IOException {
    return Files.exists(pathAsSeenBy(absolute))
        && Files.isSameFile(absolute, pathAsSeenBy(absolute));
  }

  Path pathAsSeenBy(Path absolute) {
    return file("root" + absolute);
  }

  private String read(String name) throws IOException {
    try {
      return Files.readString(file(name), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new IOException(
          "process " + pid + " cannot be examined (" + Text.reason(e) + "): run this as its user",
          e);
    }
  }

  private Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
