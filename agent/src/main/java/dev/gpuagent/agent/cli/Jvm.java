package dev.gpuagent.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.delayedExecutor;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.gpuagent.agent.output.ThisProcess;
import dev.gpuagent.agent.remote.CommandLock;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.model.Text;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Another JVM, reached through the attach API. */
final class Jvm implements Closeable {
  /** What the attach protocol takes for one argument, before Java 24. */
  private static final int ARGUMENT_BYTES = 1024;

  private final long pid;
  private final VirtualMachine machine;

  /** Null if the JVM has the same files as this command. */
  private final @Nullable Container container;

  private @Nullable CommandLock lock;

  private Jvm(long pid, @Nullable Container container, VirtualMachine machine) {
    this.container = container;
    this.pid = pid;
    this.machine = machine;
  }

  static Jvm attach(long pid, PrintWriter err) throws IOException {
    AttachChecks.require(pid);
    Container container = Container.of(pid, ownJar());
    String slow =
        "Waiting for process " + pid + " to answer (a first attach under PoCL takes about 7 s)";
    CompletableFuture<Void> notice =
        CompletableFuture.runAsync(() -> err.println(slow), delayedExecutor(2, TimeUnit.SECONDS));
    try {
      return new Jvm(pid, container, VirtualMachine.attach(Long.toString(pid)));
    } catch (AttachNotSupportedException | IOException e) {
      if (ProcessHandle.of(pid).isEmpty()) {
        throw new IOException("process " + pid + " ended before it answered", e);
      }
      String problem = "process " + pid + " does not accept an attach (" + Text.reason(e) + "): ";
      throw new IOException(
          problem + "start it with -XX:+StartAttachListener, or with -javaagent", e);
    } finally {
      notice.cancel(false);
    }
  }

  static Request request(Request.Verb verb, String options, String file, String recording) {
    String token = Long.toString(new Random().nextLong() >>> 1, Character.MAX_RADIX);
    String folder = Path.of("").toAbsolutePath().toString();
    return new Request(
        ThisProcess.agentVersion(), token, verb, folder, options, file, recording, "");
  }

  /** False only if it is sure that there is none. A loaded agent cannot be unloaded. */
  boolean mayHaveAgent() throws IOException {
    return Reply.anyIn(machine.getSystemProperties())
        || machine.getAgentProperties().getProperty("sun.jvm.args", "").contains("-javaagent");
  }

  Reply send(Request request) throws IOException {
    String version = machine.getSystemProperties().getProperty("java.specification.version", "");
    if (version.startsWith("1.") || Integer.parseInt(version) < 17) {
      throw problem("runs Java " + version + ", and gpuagent needs 17 or newer", null);
    } else if ((ownJar() + "=" + request.encode()).getBytes(UTF_8).length > ARGUMENT_BYTES) {
      throw new IOException(
          "the paths and options are longer than the %s bytes that an attach can carry: shorten them"
              .formatted(ARGUMENT_BYTES));
    }
    Path jar = lend(request.token());
    try {
      machine.loadAgent(jar.toString(), request.encode());
    } catch (AgentLoadException | AgentInitializationException e) {
      throw problem(
          "did not load the agent (" + Text.reason(e) + "): " + remedy(Text.reason(e)), e);
    } finally {
      if (container != null) {
        container.takeBack(jar);
      }
    }
    Reply reply = reply(request.token());
    if (reply == null) {
      throw new IOException(
          "the agent in process " + pid + " did not answer: see that process's standard error");
    }
    return reply;
  }

  /** Ends the recording that the request of this token began, or with "" any. */
  Reply stop(String token) throws IOException {
    return send(request(Request.Verb.STOP, "", "", token));
  }

  /** What the request starts ends when this command does, however that comes about. */
  Reply sendForLifeOfCommand(Request request, PrintWriter err) throws IOException {
    // The folder of the attach socket, which both sides can reach.
    boolean linux = LinuxProcess.isLinux();
    String folder = linux ? "/tmp" : System.getProperty("java.io.tmpdir");
    Path inJvm = Path.of(folder, "gpuagent-" + request.token() + ".lock");
    Path file = linux ? new LinuxProcess(pid).pathAsSeenBy(inJvm) : inJvm;
    try {
      lock = CommandLock.hold(file);
    } catch (IOException e) {
      err.println("gpuagent: " + CommandLock.UNUSABLE + Text.reason(e));
    }
    try {
      return send(lock == null ? request : request.withLockFile(inJvm.toString()));
    } finally {
      file.toFile().delete();
    }
  }

  private IOException problem(String problem, @Nullable Exception cause) {
    return new IOException("process " + pid + " " + problem, cause);
  }

  /** Throws once the JVM has ended. */
  @Nullable Reply reply(String token) throws IOException {
    return Reply.find(machine.getSystemProperties(), token);
  }

  @Override
  public void close() throws IOException {
    try (container) {
      machine.detach();
    } finally {
      if (lock != null) {
        lock.close();
      }
    }
  }

  boolean isInContainer() {
    return container != null;
  }

  /**
   * Fetches a trace that was written in the container for this command, and names it by its new
   * place.
   */
  Reply bringBack(Reply ended, Path folder) throws IOException {
    if (container == null || !Container.isStaged(ended.trace())) {
      return ended;
    }
    container.bringBack(ended.trace(), folder);
    String staged = String.valueOf(Path.of(ended.trace()).getParent());
    return new Reply(
        ended.done(),
        ended.trace().replace(staged, folder.toString()),
        ended.text().replace(staged, Text.printable(folder.toString())),
        ended.warnings());
  }

  /** Whether a file that it writes at this path is one that this command sees there. */
  boolean sharesFolderOf(Path file) throws IOException {
    Path folder = file;
    while (!Files.isDirectory(folder)) {
      folder = requireNonNull(folder.getParent());
    }
    return new LinuxProcess(pid).sees(folder);
  }

  private Path lend(String token) throws IOException {
    try {
      return container == null ? ownJar() : container.lend(ownJar(), token);
    } catch (IOException e) {
      throw Container.cannotSee(pid, e);
    }
  }

  private static String remedy(String reason) throws IOException {
    return reason.contains("EnableDynamicAgentLoading")
        ? "start it with -XX:+EnableDynamicAgentLoading, or with -javaagent"
        : "check that it can read "
            + ownJar()
            + ", and that its runtime has the module java.instrument";
  }

  private static Path ownJar() throws IOException {
    try {
      return Path.of(Jvm.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
