package dev.gpuagent.spark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkIT {
  @TempDir static Path folder;
  private static Cluster cluster;
  private static List<String> printedTasks;
  private static Path merged;
  private static Result merge;
  private static Report report;

  @BeforeAll
  static void runAJobAndMerge() {
    cluster = new Cluster(folder);
    Path traces = folder.resolve("traces");
    try (Running job = cluster.submit(traces, TwoStages.class)) {
      printedTasks = job.finish().succeeded().out().lines().toList();
    }
    // Executors outlive their driver by a moment.
    printedTasks.forEach(task -> awaitEnd(Long.parseLong(task.split("\t")[3])));
    merged = folder.resolve("merged.pftrace");
    merge = Command.gpuagent(folder, "merge", "-o", merged, traces).run().succeeded();
    report = Report.in(folder, merged);
  }

  @AfterAll
  static void stopTheCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void eachExecutorWritesAWholeTraceOfItsOwn() {
    assertThat(Project.traces(folder.resolve("traces")))
        .extracting(trace -> trace.toString().replaceAll(".*/.+-(\\d+)\\.pftrace", "$1"))
        .hasSize(2)
        .hasSameElementsAs(printedTasks.stream().map(task -> task.split("\t")[3]).toList());
    assertThat(merge.out()).contains("2 processes on 1 host, with 1 device");
    report.whole();
  }

  @Test
  void eachLaunchHasItsApplicationStageTaskAndProcess() {
    List<String> recorded =
        Perfetto.rows(
            merged,
            """
            select extract_arg(call.arg_set_id, 'debug.spark_application'),
              extract_arg(call.arg_set_id, 'debug.spark_stage'),
              extract_arg(call.arg_set_id, 'debug.spark_task'), process.pid, count(*)
            from gpu_slice op
            join process using (upid)
            left join flow on flow.slice_in = op.id
            left join slice call on call.id = flow.slice_out
            where op.name = 'count'
            group by 1, 2, 3, 4""");

    assertThat(recorded).hasSize(9).containsExactlyInAnyOrderElementsOf(printedTasks);
  }

  @Test
  void stagesCountWhatTheJobLaunched() {
    // Each task also makes one copy, to read its count.
    assertThat(
            report.groups().get("stage").stream()
                .collect(toMap(Report.Group::name, Report.Group::count)))
        .hasSize(2)
        .isEqualTo(
            sumOverTasks(
                task -> task[0] + " stage " + task[1], task -> Long.parseLong(task[4]) + 1));
  }

  @Test
  void callSitesAreTheJobsOwnLines() {
    Map<String, Long> launches = sumOverTasks(task -> task[1], task -> Long.parseLong(task[4]));

    assertThat(report.sites())
        .extracting(Report.Site::site, Report.Site::count)
        .containsExactlyInAnyOrder(
            tuple(site(TwoStages.class, "map", "map"), launches.get("0")),
            tuple(site(TwoStages.class, "reduce", "reduce"), launches.get("1")),
            tuple(site(Counter.class, "read", "read"), (long) printedTasks.size()));
  }

  @Test
  void killedExecutorsLeaveReadableTraces() {
    Path traces = folder.resolve("killed");
    try (Running job = cluster.submit(traces, StuckTasks.class, folder)) {
      long stopped = pidOfExecutor(job, 0);
      long shot = pidOfExecutor(job, 1);

      assertThat(job.ask("0")).isEqualTo("true");
      awaitEnd(stopped);
      assertThat(Report.in(folder, traceOf(traces, stopped)).whole().count("count"))
          .isEqualTo(StuckTasks.LAUNCHES);

      // As a resource manager does when memory runs out: no hook runs.
      job.await(
          "the launches to reach the disk",
          () -> Report.in(folder, traceOf(traces, shot)).count("count") == StuckTasks.LAUNCHES);
      ProcessHandle.of(shot).orElseThrow().destroyForcibly();
      awaitEnd(shot);
    }

    Path both = folder.resolve("killed.pftrace");
    Result merging = Command.gpuagent(folder, "merge", "-o", both, traces).run().succeeded();
    assertThat(merging.messages()).singleElement().asString().contains("is cut");
    Report killed = Report.in(folder, both);
    assertThat(killed.complete()).isFalse();
    assertThat(killed.named("count"))
        .extracting(Report.Site::site, Report.Site::count)
        .containsExactly(tuple(site(StuckTasks.class, "work", "launch"), 2L * StuckTasks.LAUNCHES));
    assertThat(Perfetto.rows(both, "select count(*) from gpu_slice where name = 'count'"))
        .containsExactly(String.valueOf(2 * StuckTasks.LAUNCHES));
  }

  private static Map<String, Long> sumOverTasks(
      Function<String[], String> key, ToLongFunction<String[]> amount) {
    return printedTasks.stream()
        .map(task -> task.split("\t"))
        .collect(groupingBy(key, summingLong(amount)));
  }

  private static String site(Class<?> job, String method, String mark) {
    return job.getName() + "." + method + Marks.line("spark-tests/src/main/java", job, mark);
  }

  private static long pidOfExecutor(Running job, int executor) {
    Path file = folder.resolve("executor-" + executor);
    job.await(file.toString(), () -> Files.exists(file) && Project.read(file).endsWith("\n"));
    return Long.parseLong(Project.read(file).strip());
  }

  private static Path traceOf(Path traces, long pid) {
    return Project.traces(traces).stream()
        .filter(trace -> trace.toString().endsWith("-" + pid + ".pftrace"))
        .findFirst()
        .orElseThrow();
  }

  private static void awaitEnd(long pid) {
    ProcessHandle.of(pid)
        .ifPresent(process -> process.onExit().orTimeout(5, TimeUnit.MINUTES).join());
  }
}
