package dev.gpuagent.agent.cli;

import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An attach begins with SIGQUIT, which kills whatever does not expect it. */
final class AttachChecks {
  private static final int SIGQUIT = 3;

  private AttachChecks() {}

  static void requireJdk() throws IOException {
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new IOException(
          "this Java runtime cannot attach, as it lacks the module jdk.attach: use a JDK");
    }
  }

  static void require(long pid) throws IOException {
    if (pid <= 0 || ProcessHandle.of(pid).isEmpty()) {
      throw new IOException("there is no process " + pid + ": the command list shows the JVMs");
    } else if (pid == ProcessHandle.current().pid()) {
      throw new IOException("process " + pid + " is this command itself");
    }
    String problem = LinuxProcess.isLinux() ? onLinux(new LinuxProcess(pid)) : elsewhere(pid);
    if (problem != null) {
      throw new IOException("process " + pid + " " + problem);
    }
  }

  private static @Nullable String elsewhere(long pid) {
    return ListCommand.jvms().containsKey(pid)
        ? null
        : "is not a JVM of this user that accepts an attach: the command list shows them";
  }

  private static @Nullable String onLinux(LinuxProcess process) throws IOException {
    String user = process.effectiveUser();
    String ownUser = new LinuxProcess(ProcessHandle.current().pid()).effectiveUser();
    if (!process.status("Tgid").equals(process.status("Pid"))) {
      return "is a thread: give its process, " + process.status("Tgid");
    } else if (!user.equals(ownUser) && !ownUser.equals("0")) {
      return "belongs to another user: run this with sudo -u '#" + user + "'";
    } else if (!process.isJvm()) {
      return "is not a JVM: the command list shows the JVMs";
    } else if (process.status("State").toUpperCase(Locale.ROOT).startsWith("T")) {
      return "is stopped: resume it with kill -CONT";
    }
    return process.listensForAttach() ? null : whyDeaf(process);
  }

  /** The handler alone proves nothing: PoCL installs one that passes the signal on. */
  private static @Nullable String whyDeaf(LinuxProcess process) throws IOException {
    List<String> flags = process.jvmFlags();
    if (flags.contains("-XX:+DisableAttachMechanism")) {
      return "runs with -XX:+DisableAttachMechanism: start it without, or with -javaagent";
    } else if (flags.contains("-Xrs") || flags.contains("-XX:+ReduceSignalUsage")) {
      return "runs with -Xrs and has no attach socket, so an attach would kill it: start it without, or with -javaagent";
    }
    boolean handlesSignal = new BigInteger(process.status("SigCgt"), 16).testBit(SIGQUIT - 1);
    return handlesSignal
        ? null
        : "does not handle SIGQUIT, so an attach would kill it: wait until it has started, or use -javaagent";
  }
}
