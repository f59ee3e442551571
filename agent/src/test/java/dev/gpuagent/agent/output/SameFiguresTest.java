package dev.gpuagent.agent.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.agent.options.OptionParser;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Work;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Symbols;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same work through the recorder, the files and the analysis, by each of its ways. */
class SameFiguresTest {
  private static final double[] WATTS = {400, 150, 260};
  private static final Log SILENT =
      new Log() {
        @Override
        public void warn(String message) {
          throw new AssertionError(message);
        }

        @Override
        public void detail(String message) {}
      };

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "1, maxsize=16k",
    "2, maxsize=40k",
    "3, timeline=off",
    "4, 'timeline=off,maxsize=16k'",
    "5, 'memory=1.5m,maxsize=16k'"
  })
  void areThoseOfOneFileWithTheWholeTimeline(long seed, String options) throws Exception {
    Profile plain = record(seed, "plain", "");
    Profile other = record(seed, "other", options);

    assertThat(plain.omitted()).isZero();
    assertThat(other.omitted() > 0)
        .isEqualTo(options.contains("timeline") || options.contains("memory"));
    assertThat(Files.exists(folder.resolve("other/run.2.pftrace")))
        .isEqualTo(options.contains("maxsize"));
    assertThat(other.sites()).hasSize(WATTS.length);
    for (int i = 0; i < WATTS.length; i++) {
      SiteRow want = plain.sites().get(i);
      SiteRow got = other.sites().get(i);
      assertThat(
              List.of(
                  got.label(), got.totals().count(), got.totals().gpuNs(), got.totals().bytes()))
          .isEqualTo(
              List.of(
                  want.label(),
                  want.totals().count(),
                  want.totals().gpuNs(),
                  want.totals().bytes()));
      assertThat(got.durations().percentile(50))
          .isCloseTo(want.durations().percentile(50), withinPercentage(1));
      assertThat(got.totals().joules()).isCloseTo(want.totals().joules(), withinPercentage(0.01));
      assertThat(got.totals().meanWatts())
          .isCloseTo(WATTS[Integer.parseInt(got.label().name())], withinPercentage(3));
    }
    assertThat(other.devices().get(0).busyNs()).isEqualTo(plain.devices().get(0).busyNs());
  }

  private Profile record(long seed, String name, String list) throws Exception {
    Options options =
        new OptionParser()
            .read("file=" + name + "/run.pftrace," + list, folder.toString())
            .options();
    Recorder recorder =
        new Recorder(
            new Budget(options.memoryBytes, ByteBuffer::allocate),
            SiteRules.DEFAULT,
            options.timeline,
            SILENT);
    TraceOutput output =
        new TraceOutput(
            options,
            new ProcessInfo(seed << 32, 0, 1, "host", "App", "1", 0, 0, SiteRules.DEFAULT),
            SILENT);
    output.open();
    play(
        new Random(seed),
        recorder,
        () -> {
          for (int i = 0; i < 20; i++) {
            recorder.lendHand();
          }
          for (boolean more = true; more; ) {
            more = recorder.timeline.take(output);
          }
          recorder.timeline.takeRest(output);
          output.flush();
        });
    output.end(true);
    output.close(List.of());
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    new TraceSet(List.of(folder.resolve(name))).read(analysis::begin, done -> {});
    return analysis.result();
  }

  /**
   * Twelve seconds in which the mix of kernels shifts, with an energy counter that ticks at 10 Hz.
   */
  private static void play(Random random, Recorder recorder, Runnable write) {
    Symbols symbols = recorder.symbols;
    Device gpu = symbols.add(new Device(0, "GPU", "Acme", null, new UUID(1, 2), null, Map.of()));
    recorder.offer(new SensorInfo(gpu, 0, 0, 0, null));
    double joules = 0;
    int favourite = 0;
    for (int tick = 0; tick <= 120; tick++) {
      long nowNs = tick * 100_000_000L;
      recorder.offer(new SensorSample(gpu, nowNs, Quantity.ENERGY, joules));
      joules += 6;
      favourite = tick % 5 == 0 ? random.nextInt(WATTS.length + 1) : favourite;
      for (int i = 0; i < 380 && favourite < WATTS.length && tick < 120; i++) {
        int kernel = random.nextInt(4) == 0 ? random.nextInt(WATTS.length) : favourite;
        long durationNs = 150_000 + random.nextInt(100_000);
        FlatRecord record = new FlatRecord();
        record.path =
            symbols.paths.idOf(
                new CallPath(
                    List.of(
                        new Frame("App.run", "App.java", kernel + 1, Frame.Origin.APPLICATION))));
        record.call = symbols.names.idOf("launch");
        record.threadName = symbols.labels.idOf("main");
        record.startNs = nowNs + i * 260_000L;
        record.endNs = record.startNs + 1000;
        symbols.setWork(record, Work.of(OperationKind.KERNEL, "" + kernel, i), List.of());
        record.device = gpu.id();
        record.queue = symbols.queues.idOf(new DeviceQueue(gpu, "CUDA", "stream"));
        record.time(record.endNs, durationNs);
        recorder.post(record);
        joules += (WATTS[kernel] - 60) * durationNs / 1e9;
      }
      if (tick % 10 == 0) {
        write.run();
      }
    }
  }
}
