package dev.gpuagent.it.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.CudaTour;

/** What a recording of {@link CudaTour} must show, on the stand-in and on a GPU alike. */
public final class TourChecks {
  public static final String HOOK = "hook=" + CudaTour.class.getName() + ".framework";

  private TourChecks() {}

  public static void withCupti(Result run, Report report) {
    always(run, report.whole());
    assertThat(run.messages()).isEmpty();
    assertThat(report.sites()).extracting(Report.Site::timing).containsOnly("device");
    expect(report, "graph", "kernel nothing 15 0");
    expect(report, "hooked", "kernel nothing 11 0");
    assertThat(report.sites())
        .filteredOn(site -> site.site() == null)
        .extracting(TourChecks::describe)
        .containsExactly("kernel nothing 7 0");
  }

  public static void withEvents(Result run, Report report) {
    always(run, report);
    assertThat(report.sites())
        .allSatisfy(
            site -> assertThat(site.timing()).isEqualTo(site.count() > 0 ? "cuda_events" : null));
    expect(report, "graph", "kernel graph 5 0");
    assertThat(report.missing())
        .singleElement()
        .satisfies(missing -> assertThat(missing.reason()).contains("without CUPTI"));
  }

  private static void always(Result run, Report report) {
    assertThat(run.succeeded().out()).contains("read 7");
    expect(report, "nothing", "kernel nothing 300 0");
    expect(report, "mangled", "kernel void scale<3>(float*) 1 0");
    expect(report, "spin", "kernel spin 20 0");
    expect(report, "pageable", "copy host to device 1 " + CudaTour.BYTES);
    expect(report, "pinned", "copy host to device 1 " + CudaTour.BYTES);
    expect(report, "within", "copy device to device 1 " + CudaTour.BYTES);
    expect(report, "back", "copy device to host 1 " + CudaTour.BYTES);
    expect(report, "fill", "fill memset 1 " + CudaTour.BYTES);
    expect(report, "runtime-fill", "fill memset 1 " + CudaTour.BYTES);
    expect(report, "runtime-copy", "copy device to host 1 " + CudaTour.BYTES);
    assertThat(report.at(CudaTour.class, "captured")).isEmpty();
    assertThat(report.failedCalls())
        .singleElement()
        .satisfies(
            failure -> {
              assertThat(failure.site()).endsWith(Marks.line(CudaTour.class, "failing"));
              assertThat(run.out()).contains(failure.error());
            });
    assertThat(report.devices())
        .singleElement()
        .satisfies(device -> assertThat(run.out()).contains(device.uuid()));
  }

  private static void expect(Report report, String mark, String row) {
    assertThat(report.at(CudaTour.class, mark))
        .as(mark)
        .extracting(TourChecks::describe)
        .containsExactly(row);
  }

  private static String describe(Report.Site site) {
    return site.kind() + " " + site.name() + " " + site.count() + " " + site.bytes();
  }
}
