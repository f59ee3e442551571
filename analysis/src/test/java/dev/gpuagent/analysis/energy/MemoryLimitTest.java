package dev.gpuagent.analysis.energy;

import static dev.gpuagent.analysis.energy.Recording.MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.model.Quantity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a small limit and the merging of keys cost. */
class MemoryLimitTest {
  private static final long SUMMARY_BYTES = 3 << 19;

  @Test
  void aFewKeysGetTheSameJoulesWithinTheSummarysLimit() {
    Recording recording = mix(6, 100);

    assertThat(recording.attributeWithin(SUMMARY_BYTES)).isEqualTo(recording.attribute());
  }

  @ParameterizedTest
  @CsvSource({"20, 1572864, 0.05", "6, 262144, 0.15", "12, 1, 2", "400, 1572864, 2"})
  void aSmallLimitCostsDetailButNoWorkAndNoJoules(int keys, long maxBytes, double worstError) {
    Recording recording = mix(keys, 100);
    DeviceEnergy<String> energy = recording.attributeWithin(maxBytes);

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.totalJoules()).isCloseTo(counted(recording), withinPercentage(1e-6));
    assertThat(energy.warnings()).noneMatch(note -> note.contains("GPU time"));
    assertThat(energy.shares().keySet()).isEqualTo(recording.truth.keySet());
    assertThat(recording.truth)
        .allSatisfy(
            (site, joules) ->
                assertThat(energy.shares().get(site).joules() / joules - 1)
                    .isBetween(-worstError, worstError));
    assertThat(recording.truth.keySet().stream().filter(site -> recording.covers(energy, site)))
        .hasSizeGreaterThanOrEqualTo(keys * 8 / 10);
  }

  @Test
  void theLogKeepsToItsLimit() {
    ActivityLog log = new ActivityLog(1 << 20);
    List<KeyEnergy> keys = Stream.generate(() -> new KeyEnergy("load")).limit(3000).toList();
    Random random = new Random(1);
    for (long ns = 0; ns < 67_000 * MS; ns += MS) {
      log.add(keys.get(random.nextInt(random.nextBoolean() ? 100 : keys.size())), ns, ns + MS, 1);
      assertThat(log.makeRoom()).isTrue();
    }
    Map<KeyEnergy, Double> seconds = new HashMap<>();
    log.addBusySeconds(0, 67_000 * MS + 20 * MS, seconds);

    assertThat(
            log.pages(0, Long.MAX_VALUE).stream()
                .flatMap(page -> page.lanes.values().stream())
                .mapToLong(lane -> 4L * lane.length)
                .sum())
        .isLessThan(1 << 20);
    assertThat(seconds.values().stream().mapToDouble(Double::doubleValue).sum())
        .isCloseTo(67, withinPercentage(1e-4));
  }

  @Test
  void keysThatMergeKeepTheirJoulesAndTheirLiveCountersAddUp() {
    Recording recording = mix(4, 100);
    UnaryOperator<String> fold = site -> site.equals("k1") ? "k0" : site;
    recording.ops.replaceAll(
        op ->
            op.startNs() < 80_000 * MS
                ? op
                : new Recording.Op(fold.apply(op.site()), op.load(), op.startNs(), op.endNs()));
    recording.truth.merge("k0", recording.truth.remove("k1"), Double::sum);
    EnergyAttribution<String> attribution = recording.attribution(SUMMARY_BYTES);
    Map<String, Double> shown = new TreeMap<>();
    Runnable show =
        () ->
            attribution
                .takeGains()
                .forEach(
                    (site, gain) -> {
                      assertThat(gain.joules()).isNotNegative();
                      shown.merge(fold.apply(site), gain.joules(), Double::sum);
                    });
    long[] dueNs = {10_000 * MS};
    DeviceEnergy<String> energy =
        recording.attribute(
            attribution,
            0,
            op -> {
              if (op.startNs() >= dueNs[0]) {
                assertThat(attribution.guess(op.endNs())).isTrue();
                attribution.rekey(op.startNs() >= 80_000 * MS ? fold : UnaryOperator.identity());
                show.run();
                dueNs[0] += 20_000 * MS;
              }
            });
    assertThat(shown)
        .as("at 90 s of 100")
        .allSatisfy(
            (site, joules) -> assertThat(joules / recording.truth.get(site)).isBetween(0.6, 1.0));
    show.run();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.totalJoules()).isCloseTo(counted(recording), withinPercentage(1e-6));
    assertThat(energy.shares()).containsOnlyKeys("k0", "k2", "k3");
    assertThat(recording.worstError(energy)).isLessThan(0.05);
    assertThat(energy.shares())
        .allSatisfy(
            (site, share) ->
                assertThat(shown.get(site)).isCloseTo(share.joules(), withinPercentage(1e-6)));
  }

  private static double counted(Recording recording) {
    return recording.samples.get(recording.samples.size() - 1).value()
        - recording.samples.get(0).value();
  }

  /** Every key runs on every page, and half of the time goes to a favourite that keeps changing. */
  private static Recording mix(int keys, int seconds) {
    Random random = new Random(keys);
    SimulatedGpu gpu = new SimulatedGpu();
    int favourite = 0;
    for (long ns = 300 * MS; ns < seconds * 1000 * MS; ns += 2 * MS) {
      favourite = random.nextInt(150) == 0 ? random.nextInt(keys) : favourite;
      int key = random.nextBoolean() ? favourite : random.nextInt(keys);
      gpu.run("k" + key, ns, MS + ns / (3000 * MS) % 4 * 300_000, 200 + 400.0 * key / keys);
    }
    return gpu.record(
        new SimulatedGpu.Sensor(Quantity.ENERGY, 100 * MS, 10 * MS, 0.01, 8 * MS), random);
  }
}
