package dev.gpuagent.it.company;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;
import java.util.stream.Stream;

/** When the agent comes to a run of {@link Builds}. */
enum Arrival {
  NEVER,
  AT_START,
  /** After the driver has started. The attach begins with a SIGQUIT, which the driver gets. */
  ATTACHED,
  /** The same, to a JVM that listens already, so that the driver keeps its handlers. */
  ATTACHED_AFTER_JCMD;

  /** Runs the program as a user would, and gives its exit status and its output. */
  Result run(Path folder, Path jar, Driver driver, Company company, String... arguments) {
    Object[] words = Stream.concat(Stream.of(Builds.class), Stream.of(arguments)).toArray();
    Launch launch = company.join(driver.choose(new Launch(folder, words).asUser(), folder));
    if (this == AT_START) {
      launch.flags("-javaagent:" + jar + "=file=" + Launch.TRACE);
    }
    try (Running program = launch.start().awaitOutput("ready")) {
      if (this == ATTACHED_AFTER_JCMD) {
        new Command(folder, Jdk.V17.tool("jcmd"), program.pid(), "VM.version").run().succeeded();
      }
      program.ask("start");
      if (this == ATTACHED || this == ATTACHED_AFTER_JCMD) {
        new Command(
                folder,
                Jdk.V17.tool("java"),
                "-jar",
                jar,
                "attach",
                program.pid(),
                "-f",
                Launch.TRACE)
            .run()
            .succeeded();
      }
      return program.finish();
    }
  }

  /** What the program prints when all goes well. */
  static String output(Company company) {
    return "ready\nstarted\n"
        + "children 5\n".repeat(company == Company.FORKING_LIBRARY ? Builds.BUILDS : 0)
        + "sum 6\ndone\n";
  }
}
