package dev.gpuagent.agent.cli;

import static java.util.stream.Collectors.joining;

import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import dev.gpuagent.agent.GpuApis;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.model.Text;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import picocli.CommandLine.Command;

/** Lists JVMs without signalling any. */
@Command(
    name = "list",
    description = "Show the JVMs of this user, and the GPU interfaces they have loaded.")
final class ListCommand extends BaseCommand {

  /** The options of java whose value is the next word. */
  private static final Set<String> WITH_VALUE =
      Set.of(
          "-cp",
          "-classpath",
          "--class-path",
          "-p",
          "--module-path",
          "--upgrade-module-path",
          "--add-modules",
          "--limit-modules",
          "--add-exports",
          "--add-opens",
          "--add-reads",
          "--patch-module",
          "--enable-native-access",
          "--source");

  static SortedMap<Long, String> jvms() {
    SortedMap<Long, String> jvms = new TreeMap<>();
    // No lambda: its type would keep every command from starting on a runtime without jdk.attach.
    for (VirtualMachineDescriptor jvm : VirtualMachine.list()) {
      jvms.put(Long.parseLong(jvm.id()), jvm.displayName());
    }
    // The JDK knows only the JVMs with a file in hsperfdata, which takes a user with a name.
    if (LinuxProcess.isLinux()) {
      LinuxProcess.jvms().forEach(jvm -> jvms.computeIfAbsent(jvm.pid(), pid -> commandOf(jvm)));
    }
    jvms.remove(ProcessHandle.current().pid());
    return jvms;
  }

  @Override
  public Integer call() throws IOException {
    AttachChecks.requireJdk();
    out().printf("%-8s %-12s %s%n", "PID", "GPU", "COMMAND");
    for (Map.Entry<Long, String> jvm : jvms().entrySet()) {
      String command = Text.printable(jvm.getValue());
      out().printf("%-8s %-12s %.76s%n", jvm.getKey(), interfacesOf(jvm.getKey()), command);
    }
    return 0;
  }

  /** As the JDK names it: without java and its options, which may hold passwords. */
  private static String commandOf(LinuxProcess jvm) {
    try {
      List<String> words = jvm.commandLine();
      int first = !words.isEmpty() && words.get(0).matches("(.*/)?java") ? 1 : 0;
      while (first < words.size() && words.get(first).startsWith("-")) {
        first += WITH_VALUE.contains(words.get(first)) ? 2 : 1;
      }
      return String.join(" ", words.subList(Math.min(first, words.size()), words.size()));
    } catch (IOException e) {
      return "?";
    }
  }

  private static String interfacesOf(long pid) {
    try {
      String mappings = new LinuxProcess(pid).mappings();
      String found =
          GpuApis.all().stream()
              .filter(api -> api.isLoadedIn(mappings))
              .map(GpuApi::name)
              .sorted()
              .collect(joining(" "));
      return found.isEmpty() ? "-" : found;
    } catch (IOException e) {
      return "?";
    }
  }
}
