package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.hardware.TourChecks;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.CudaFlood;
import dev.gpuagent.it.programs.CudaMemories;
import dev.gpuagent.it.programs.CudaTour;
import dev.gpuagent.it.programs.PinnedArrays;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JCuda on the stand-in GPU, timed by CUPTI. */
class CuptiIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cuda 12",
        "cuda 13",
        "cupti clock -86400 200",
        "cupti split-runtime-ids",
        "cupti completion-delay 30",
        "cupti late 2 120"
      })
  void putsEveryOperationOnItsLine(String scenario) {
    tour(new Launch(folder, CudaTour.class).onStandIn(scenario));
  }

  @Test
  void worksOnJdk25() {
    tour(new Launch(folder, CudaTour.class).on(Jdk.V25).onStandIn());
  }

  @Test
  void worksWithTheOldestJCuda() {
    tour(
        new Launch(folder, CudaTour.class)
            .first(
                Project.artifact("org.jcuda:jcuda:11.8.0"),
                Project.artifact("org.jcuda:jcuda-natives:11.8.0:linux-x86_64"))
            .onStandIn());
  }

  private void tour(Launch launch) {
    Result run = launch.agent(TourChecks.HOOK).run();
    Report report = Report.in(folder);
    TourChecks.withCupti(run, report);
    Truth truth = new Truth(folder);
    assertThat(report.gpuNs("spin")).isEqualTo(truth.nanoseconds("spin"));
    assertThat(report.gpuNs("nothing")).isEqualTo(truth.nanoseconds("nothing"));
    assertThat(
            Perfetto.query(
                folder.resolve(Launch.TRACE),
                "select sum(dur) from gpu_slice where name = 'spin'",
                "select count(*), sum(work.ts < call.ts) from flow join slice call on call.id ="
                    + " slice_out join slice work on work.id = slice_in",
                "select count(*) from args join gpu_slice using (arg_set_id) where key ="
                    + " 'graph_node_id'"))
        .containsExactly(
            List.of("" + truth.nanoseconds("spin")),
            List.of(truth.operations() - 7 + "\t0"),
            List.of("15"));
  }

  @Test
  void changesNoOutput() {
    assertThat(new Launch(folder, CudaTour.class).onStandIn().agent("quiet").run())
        .isEqualTo(new Launch(folder, CudaTour.class).onStandIn().run().succeeded());
  }

  @Test
  void countsWhatCuptiLoses() {
    new Launch(folder, CudaTour.class)
        .onStandIn("cupti drop 3", "cupti zero-times 7")
        .agent()
        .run()
        .succeeded();
    Report report = Report.in(folder);
    Truth truth = new Truth(folder);
    assertThat(report.dropped()).isPositive().isEqualTo(truth.count("records-dropped"));
    assertThat(report.at(CudaTour.class, "captured")).isEmpty();
    assertThat(report.devices().get(0).energyNotes())
        .anyMatch(note -> note.contains("have no times") || note.contains("second reading"));
    assertThat(report.untimed()).isPositive().isEqualTo(truth.count("records-zeroed"));
    assertThat(
            report.sites().stream().mapToLong(Report.Site::count).sum()
                + report.dropped()
                + report.untimed())
        .isEqualTo(truth.operations());
  }

  @Test
  void saysWhenABufferCannotBeReadToItsEnd() {
    Result run =
        new Launch(folder, CudaTour.class)
            .onStandIn("cupti unknown-kinds 200")
            .agent()
            .run()
            .succeeded();
    assertThat(run.messages()).singleElement().asString().contains("some operations are missing");
    assertThat(Report.in(folder).count("nothing")).isPositive();
    assertThat(Report.in(folder).unrecorded()).isPositive();
  }

  @Test
  void countsLaunchesThatFindNoRoomOnTheirLine() {
    new Launch(folder, CudaFlood.class)
        .onStandIn("queue 100000", "kernel nothing 1 300")
        .agent("memory=12m")
        .run()
        .succeeded();

    Report report = Report.in(folder);
    assertThat(report.missing())
        .singleElement()
        .satisfies(missing -> assertThat(missing.reason()).contains("memory= has room"));
    assertThat(report.sites()).allMatch(site -> site.site() != null);
    assertThat(report.count("nothing")).isGreaterThan(CudaFlood.LAUNCHES / 2);
    assertThat(report.gpuNs("nothing")).isEqualTo(1000 * report.count("nothing"));
    assertThat(
            report.at(CudaFlood.class, "launch").stream()
                .mapToLong(site -> site.count() + site.missing())
                .sum())
        .isEqualTo(CudaFlood.LAUNCHES);
  }

  @Test
  void countsWorkThatIsStillQueuedAtExitAsUnfinished() {
    new Launch(folder, CudaFlood.class, "leave").onStandIn().agent().run().succeeded();
    assertThat(Report.in(folder).missing())
        .singleElement()
        .satisfies(
            missing -> {
              assertThat(missing.reason()).contains("had not finished");
              assertThat(missing.count()).isEqualTo(11);
            });
  }

  @Test
  void tellsDevicesAndKindsOfMemoryApart() {
    List<String> uuids =
        new Launch(folder, CudaMemories.class)
            .onStandIn(
                "devices 3",
                "global shared 64 managed",
                "global odd 64 unknown",
                "virtualization pass-through")
            .environment("CUDA_VISIBLE_DEVICES", "2,0")
            .agent()
            .run()
            .succeeded()
            .out()
            .replace("-", "")
            .lines()
            .toList();
    Report.in(folder).whole();
    List<List<String>> seen =
        Perfetto.query(
            folder.resolve(Launch.TRACE),
            "select extract_arg(arg_set_id, 'bytes') + 0 size, name, extract_arg(arg_set_id,"
                + " 'source_memory'), extract_arg(arg_set_id, 'destination_memory') from gpu_slice"
                + " where extract_arg(arg_set_id, 'description') = 'copy' order by size",
            "select s.name, g.name, g.uuid from gpu_slice s join gpu_track t on t.id = s.track_id"
                + " join gpu g on g.id = extract_arg(t.dimension_arg_set_id, 'ugpu') where s.name"
                + " like 'on_%' order by 1",
            "select int_value from gpu_slice join args using (arg_set_id) where name = 'on_first'"
                + " and key like 'launch.%' order by key",
            "select display_value from gpu_slice join args using (arg_set_id) where name ="
                + " 'on_first' and key = 'shared_mem_dynamic'",
            "select distinct vendor, architecture, pci_bdf like '0000:%', extract_arg(arg_set_id,"
                + " 'virtualization'), extract_arg(arg_set_id, 'mig') from gpu");
    assertThat(seen.get(0))
        .containsExactly(
            "4\thost to device\tpageable\tdevice",
            "8\thost to device\tpinned\tmanaged",
            "12\tdevice to array\tdevice\tarray",
            "16\tdevice to device\tmanaged-static\tdevice-static",
            "20\tdevice to host\tunknown\tpinned",
            "24\tpeer to peer\tdevice\tdevice");
    assertThat(seen.get(1))
        .containsExactly(
            "on_first\tStand-in GPU 2\t" + uuids.get(0),
            "on_second\tStand-in GPU 0\t" + uuids.get(1));
    assertThat(seen.get(2)).containsExactly("2", "3", "4", "8", "4", "2");
    assertThat(seen.get(3)).containsExactly("256");
    assertThat(seen.get(4)).containsExactly("NVIDIA\tHopper sm_90\t1\tpass-through\tfalse");
  }

  @Test
  void describesAMigInstanceOfAVirtualGpu() {
    Result run =
        new Launch(folder, CudaTour.class)
            .onStandIn("mig", "virtualization vgpu")
            .agent()
            .run()
            .succeeded();
    // The program prints the board's UUID, and the instance has its own.
    assertThat(run.out())
        .contains("f0e1")
        .doesNotContain(Report.in(folder).devices().get(0).uuid());
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select extract_arg(arg_set_id, 'virtualization'), extract_arg(arg_set_id, 'mig')"
                    + " from gpu"))
        .containsExactly("vGPU\ttrue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
  void neverHangsWhileArraysArePinned(String collector) {
    Report report = stoppedWhenDone(pinnedArrays(collector, "wait"));
    assertThat(report.exact().count("spin") + report.count("host to device"))
        .isEqualTo(2L * PinnedArrays.ROUNDS);

    pinnedArrays(collector, "exit").run().succeeded();
  }

  /** A backlog can take longer than the agent may hold up an exit. A stop waits for it. */
  private Report stoppedWhenDone(Launch launch) {
    try (Running program = launch.start().awaitOutput("done")) {
      Command.gpuagent(folder, "stop", program.pid()).run().succeeded();
      program.finish().succeeded();
    }
    Report report = Report.in(folder);
    assertThat(report.complete()).isTrue();
    return report;
  }

  private Launch pinnedArrays(String collector, String ending) {
    return new Launch(folder, PinnedArrays.class, ending)
        .flags("-Xmx48m", collector)
        .onStandIn()
        .agent();
  }
}
