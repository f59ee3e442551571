package dev.gpuagent.spark;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;
import org.jocl.CL;

/** A standalone master and a worker with room for two executors, all on loopback. */
final class Cluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Path HOME = Path.of(System.getProperty("cluster.home"));
  private static final Path JOB = Project.ROOT.resolve("spark-tests/target/job.jar");
  private static final Pattern MASTER_URL = Pattern.compile("spark://[\\d.]+:\\d+(?=\\s)");

  private final Path folder;
  private final Running master;
  private final Running worker;
  private final String url;

  Cluster(Path folder) {
    this.folder = folder;
    master = start("master.Master", "--host", LOOPBACK, "--port", 0, "--webui-port", 0);
    try {
      master.await("the master's address", () -> MASTER_URL.matcher(master.err()).find());
      url = MASTER_URL.matcher(master.err()).results().map(MatchResult::group).toList().get(0);
      worker =
          start(
              "worker.Worker",
              "--host",
              LOOPBACK,
              "--webui-port",
              0,
              "--cores",
              2,
              "--memory",
              "2g",
              "--work-dir",
              folder.resolve("work"),
              url);
    } catch (RuntimeException | AssertionError e) {
      master.close();
      throw e;
    }
  }

  /** As spark-submit does. The executors write their traces into {@code traces}. */
  Running submit(Path traces, Class<?> job, Object... arguments) {
    List<Object> words = new ArrayList<>(List.of("--master", url, "--class", job.getName()));
    Stream.of(
            "spark.executor.extraJavaOptions=-javaagent:%s=file=%s"
                .formatted(Project.JAR, traces.resolve("%h-%p.pftrace")),
            "spark.executor.cores=1",
            "spark.executor.memory=512m",
            "spark.cores.max=2",
            // No task starts before both executors are there, so each gets one.
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=280s",
            "spark.task.maxFailures=1",
            "spark.ui.enabled=false")
        .forEach(setting -> words.addAll(List.of("--conf", setting)));
    words.addAll(
        List.of("--jars", CL.class.getProtectionDomain().getCodeSource().getLocation(), JOB));
    words.addAll(List.of(arguments));
    return start("SparkSubmit", words.toArray());
  }

  @Override
  public void close() {
    worker.close();
    master.close();
  }

  private Running start(String deployClass, Object... arguments) {
    List<Object> words = new ArrayList<>(List.of(Jdk.V17.tool("java")));
    words.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    words.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + folder,
            "-Dspark.master.rest.enabled=false",
            // On a busy machine, a late heartbeat is no sign of a lost worker.
            "-Dspark.worker.timeout=300",
            "-cp",
            HOME.resolve("jars/*"),
            "org.apache.spark.deploy." + deployClass));
    words.addAll(List.of(arguments));
    return new Command(folder, words)
        .environment(
            Map.of(
                "SPARK_HOME",
                HOME.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                LOOPBACK,
                "SPARK_LOCAL_HOSTNAME",
                LOOPBACK))
        .start();
  }
}
