package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An attach that cannot work says why, and leaves its target alive. */
class RefusalsIT {
  @TempDir Path folder;

  @Test
  void namesAProcessThatIsNotThere() {
    expectRefusal(Command.gpuagent(folder, "attach", Integer.MAX_VALUE), "there is no process");
  }

  @Test
  void doesNotSignalWhatIsNoJvm() {
    try (Running cat = new Command(folder, "cat").start()) {
      cat.ask("before");
      expectRefusal(Command.gpuagent(folder, "attach", cat.pid()), "is not a JVM");
      assertThat(cat.ask("after")).isEqualTo("after");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "V17, -XX:+DisableAttachMechanism, start it without",
    "V25, -XX:-EnableDynamicAgentLoading, -XX:+EnableDynamicAgentLoading"
  })
  void namesTheFlagThatForbidsIt(Jdk jdk, String flag, String fix) {
    try (Running program = relay().on(jdk).flags(flag).start().awaitOutput("ready")) {
      expectRefusal(Command.gpuagent(folder, "attach", program.pid()), fix);
      AttachIT.awaitRounds(program, 1);
    }
  }

  @Test
  void doesNotSignalAJvmWithXrs() throws IOException {
    try (Running program = relay().flags("-Xrs").start().awaitOutput("ready")) {
      // With -Xrs a JVM listens from its start, until something tidies the socket away.
      Command.gpuagent(folder, "status", program.pid()).run().succeeded();
      Files.delete(Path.of("/tmp/.java_pid" + program.pid()));
      expectRefusal(Command.gpuagent(folder, "attach", program.pid()), "-Xrs");
      AttachIT.awaitRounds(program, 1);
    }
  }

  /** Without the listener, PoCL makes the attach wait. */
  @Test
  void namesAJvmThatEndsBeforeItAnswers() {
    try (Running program = new Launch(folder, Relay.class).start().awaitOutput("ready");
        Running attach = Command.gpuagent(folder, "attach", program.pid()).start()) {
      attach.awaitOutput("Waiting for process");
      program.finish().succeeded();
      assertThat(attach.finish().err()).contains("ended before it answered");
    }
  }

  @Test
  void refusesATraceThatCannotBeWritten() {
    Project.write(folder.resolve("plain"), "");
    try (Running program = relay().start().awaitOutput("ready")) {
      expectRefusal(
          Command.gpuagent(folder, "attach", program.pid(), "-f", "plain/run.pftrace"), "plain");
      assertThat(
              Command.gpuagent(folder, "attach", program.pid(), "-o", "stack=off").run().status())
          .isEqualTo(2);
      Command.gpuagent(folder, "attach", program.pid()).run().succeeded();
      program.finish().succeeded();
    }
  }

  @Test
  void tellsAnotherUserWhatToDo() throws IOException {
    Path jar = readableByAll(Files.copy(Project.JAR, folder.resolve("gpuagent.jar")));
    try (Running program = relay().start().awaitOutput("ready")) {
      expectRefusal(asNobody("-jar", jar, "attach", program.pid()), "belongs to another user");
    }
  }

  @Test
  void namesAJarThatTheTargetCannotRead() throws IOException {
    Path source =
        readableByAll(
            Project.write(
                folder.resolve("Idle.java"),
                "class Idle { public static void main(String[] a) throws Exception { System.out.println(\"ready\"); System.in.read(); } }"));
    Path jar = Files.copy(Project.JAR, folder.resolve("private.jar"));
    Files.setPosixFilePermissions(jar, PosixFilePermissions.fromString("rw-------"));
    try (Running program = asNobody(source).start().awaitOutput("ready")) {
      expectRefusal(
          new Command(folder, Jdk.V17.tool("java"), "-jar", jar, "attach", program.pid()),
          jar.toString());
      program.finish().succeeded();
    }
  }

  private Path readableByAll(Path file) throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can be another user");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
  }

  private Command asNobody(Object... words) {
    List<Object> java =
        List.of(
            "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", Jdk.V17.tool("java"));
    assumeTrue(
        new Command(folder, Stream.concat(java.stream(), Stream.of("-version")).toList())
                .run()
                .status()
            == 0,
        "others can run this JDK");
    return new Command(folder, Stream.concat(java.stream(), Stream.of(words)).toList());
  }

  private Launch relay() {
    return new Launch(folder, Relay.class).flags(AttachIT.LISTENING);
  }

  private static void expectRefusal(Command command, String words) {
    Result result = command.run();
    assertThat(result.err()).contains(words).doesNotContain("\tat ");
    assertThat(result.status()).isEqualTo(1);
  }
}
