package dev.gpuagent.it.memory;

import static dev.gpuagent.it.memory.CudaBuffers.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.CudaLibraries;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Live and peak bytes by line, stack and range. */
class HeldMemoryIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "timeline=off", "native=on"})
  void jcudaAgreesWithTheLedger(String option) {
    new Launch(folder, CudaBuffers.class).onStandIn().agent(option).run().succeeded();

    Report report = Report.in(folder).exact();
    MemoryChecks.everyKind(report, MemoryChecks::jcudaLine, true);
    assertEqualsLedger(report);
    assertThat(report.devices().get(0).peakBytes())
        .isEqualTo(new Truth(folder).peakBytes())
        .isEqualTo(report.peakMemory().stream().mapToLong(Report.Share::bytes).sum());
    assertThat(report.rangeMemory())
        .extracting(row -> row.range() + " " + MemoryChecks.describe(row))
        .containsExactlyInAnyOrder(
            "load device %d 2 %d".formatted(4 * MIB, 10 * MIB),
            "load managed %d 1 %d".formatted(2 * MIB, 6 * MIB),
            "load/inner device %d 1 %d".formatted(3 * MIB, 9 * MIB),
            "load/inner managed %d 1 %d".formatted(2 * MIB, 6 * MIB));
  }

  @Test
  void withoutCuptiOnlyArraysAreMissing() {
    new Launch(folder, CudaBuffers.class).onStandIn("cupti absent").agent().run().succeeded();

    MemoryChecks.everyKind(Report.in(folder), MemoryChecks::jcudaLine, false);
  }

  @Test
  void ffmAgreesWithTheLedgerOnItsOwnDevice() {
    MemoryChecks.withFfm(folder, 1).onStandIn("devices 2").agent().run().succeeded();

    Report report = Report.in(folder).exact();
    MemoryChecks.everyKind(report, MemoryChecks::ffmLine, true);
    assertEqualsLedger(report);
    assertThat(report.memory()).extracting(Report.Memory::device).containsOnly("Stand-in GPU 1");
  }

  @Test
  void aLibrarysOwnMemoryBelongsToTheLineThatCalledIt() {
    new Launch(folder, CudaLibraries.class).onStandIn().agent().run().succeeded();

    Report report = Report.in(folder);
    assertThat(report.memoryAt(Marks.line(CudaLibraries.class, "create")))
        .extracting(Report.Memory::peakBytes)
        .containsExactly(8L * MIB);
    assertThat(report.devices().get(0).peakBytes()).isEqualTo(new Truth(folder).peakBytes());
  }

  @Test
  void openClsBuffersImagesAndSharedMemoryAreCounted() {
    assertThat(new Launch(folder, ClBuffers.class).agent("quiet").run().succeeded().err())
        .isEmpty();

    Report report = Report.in(folder).exact();
    assertThat(Stream.of("buffer", "image", "shared"))
        .flatExtracting(mark -> report.memoryAt(Marks.line(ClBuffers.class, mark)))
        .extracting(MemoryChecks::describe)
        .containsExactly(
            "device %d 1 %d".formatted(MIB, 2 * MIB),
            "device %d 1 %d".formatted(2 * MIB, 4 * MIB),
            "managed %d 1 %d".formatted(3 * MIB, 6 * MIB));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jocl", "lwjgl", "jna"})
  void aSubBufferKeepsItsBufferAlive(String binding) {
    new Launch(folder, ClBuffers.Parts.class)
        .first(Project.library("jna"))
        .flags("-Dbinding=" + binding)
        .agent()
        .run()
        .succeeded();

    assertThat(Report.in(folder).exact().memory())
        .extracting(MemoryChecks::describe)
        .containsExactly("device %d 1 %d".formatted(4 * MIB, 8 * MIB));
  }

  @Test
  void everyFormatShowsIt() {
    new Launch(folder, CudaBuffers.class).onStandIn().agent("timeline=off").run().succeeded();
    String mapped = CudaBuffers.class.getName() + ".mapped" + MemoryChecks.jcudaLine("mapped");

    assertThat(report("--weight", "memory").replaceAll("\\s+", " "))
        .contains("24.0 MiB 8.00 MiB 1 device " + mapped, "10.0 MiB 4.00 MiB 2 device load ");
    assertThat(report("--all")).contains(mapped);
    assertThat(report("--weight", "memory", "--format", "csv").lines())
        .contains(mapped + ",Stand-in GPU 0,device,8388608,1,25165824,false,");
    assertThat(report("--weight", "live", "--format", "csv", "--by", "range").lines())
        .contains("load/inner,Stand-in GPU 0,managed,2097152,1,6291456,false");
    assertThat(collapsed("memory", mapped)).containsExactly("device memory " + 24 * MIB);
    assertThat(collapsed("live", mapped)).containsExactly("device memory " + 8 * MIB);
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select max(extract_arg(arg_set_id, 'debug.peak_bytes')) from slice"
                    + " where category = 'holding' and name = 'line'"))
        .containsExactly(Integer.toString(24 * MIB));
    Command.gpuagent(folder, "merge", Launch.TRACE, "-o", "all.pftrace").run().succeeded();
    assertThat(Report.in(folder, "all.pftrace").memory()).isEqualTo(Report.in(folder).memory());
  }

  private List<String> collapsed(String weight, String site) {
    return report("--format", "collapsed", "--weight", weight)
        .lines()
        .filter(line -> line.contains(site))
        .map(line -> line.substring(line.lastIndexOf(';') + 1))
        .toList();
  }

  private String report(String... options) {
    Object[] words = Stream.concat(Stream.of("report", Launch.TRACE), Stream.of(options)).toArray();
    return Command.gpuagent(folder, words).run().succeeded().out();
  }

  private void assertEqualsLedger(Report report) {
    assertThat(report.memory())
        .extracting(MemoryChecks::describe)
        .containsExactlyInAnyOrderElementsOf(new Truth(folder).memory());
  }
}
