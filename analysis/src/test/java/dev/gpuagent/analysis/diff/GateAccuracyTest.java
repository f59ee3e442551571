package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.diff.NoisyMachine.Case;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The gate at 10% over seeded pairs of noisy runs. -Dgate.scale=N takes N times as many. */
class GateAccuracyTest {
  private static final int SCALE = Integer.getInteger("gate.scale", 1);
  private static final double TWICE_THE_LIMIT = 1.2;

  /** What the one case that regresses is like, and what happens to it. */
  enum Fault {
    SLOWER_KERNEL(false, each -> {}, each -> each.kernelNs *= TWICE_THE_LIMIT),
    MORE_LAUNCHES(false, each -> {}, each -> each.launches *= TWICE_THE_LIMIT),
    MORE_BYTES(false, each -> {}, each -> each.bytes *= TWICE_THE_LIMIT),
    SLOWER_TINY_TEST(false, Fault::tiny, each -> each.kernelNs *= TWICE_THE_LIMIT),
    ONE_LAUNCH_TEN_TIMES_SLOWER(false, Fault::once, each -> each.kernelNs *= 10),
    TIMED_SLOWER_KERNEL(true, each -> {}, each -> each.kernelNs *= TWICE_THE_LIMIT),
    TIMED_MORE_BYTES(true, each -> {}, each -> each.bytes *= TWICE_THE_LIMIT),
    MORE_ROUNDS(false, each -> {}, each -> each.rounds = (int) (each.rounds * TWICE_THE_LIMIT));

    final boolean timed;
    final Consumer<Case> prepare;
    final Consumer<Case> worsen;

    Fault(boolean timed, Consumer<Case> prepare, Consumer<Case> worsen) {
      this.timed = timed;
      this.prepare = prepare;
      this.worsen = worsen;
    }

    private static void tiny(Case each) {
      each.rounds = 30;
      each.launches = 1;
      each.sizes = 1;
      each.kernelNs = 10 * US;
    }

    private static void once(Case each) {
      each.rounds = 1;
      each.launches = 1;
    }
  }

  @Test
  void atMostOneInAHundredEqualPairsFails() {
    List<String> alarms = new ArrayList<>();
    int pairs = 200 * SCALE;
    int grown = 0;
    for (int seed = 0; seed < pairs; seed++) {
      Trial trial = new Trial(seed, seed % 2 == 0);
      Diff diff = trial.diff();
      if (diff.failed()) {
        alarms.add(seed + ": " + diff.unjudgeable() + " " + diff.regressions());
      }
      grown += diff.ranges(Status.COMPARED).stream().anyMatch(GateAccuracyTest::grew) ? 1 : 0;
    }

    System.out.printf("equal: %d of %d failed; %d had grown%n", alarms.size(), pairs, grown);
    assertThat(alarms).hasSizeLessThanOrEqualTo(pairs / 100);
    assertThat(grown).as("pairs that a plain comparison would fail").isGreaterThan(pairs / 3);
  }

  @ParameterizedTest
  @EnumSource(names = "MORE_ROUNDS", mode = EnumSource.Mode.EXCLUDE)
  void everyRegressionOfTwiceTheLimitIsCaughtWhereItIs(Fault fault) {
    int pairs = 20 * SCALE;
    List<Integer> missed =
        IntStream.range(0, pairs).filter(i -> !victim(fault, i).regressed()).boxed().toList();

    System.out.printf("%s: %d of %d missed%n", fault, missed.size(), pairs);
    assertThat(missed).isEmpty();
  }

  /** In a test that took as long as before, they look just like those of a benchmark. */
  @Test
  void moreRoundsAreCaughtUnlessAFasterHostMadeUpForThem() {
    int pairs = 20 * SCALE;
    List<RangeChange> missed =
        IntStream.range(0, pairs)
            .mapToObj(i -> victim(Fault.MORE_ROUNDS, i))
            .filter(range -> !range.regressed())
            .toList();

    System.out.printf("%s: %d of %d missed%n", Fault.MORE_ROUNDS, missed.size(), pairs);
    assertThat(missed).hasSizeLessThanOrEqualTo(pairs / 10).allMatch(RangeChange::fixedLength);
  }

  private static RangeChange victim(Fault fault, int seed) {
    Trial trial = new Trial(1_000_000L * (1 + fault.ordinal()) + seed, fault.timed);
    Case victim = trial.before.get(0);
    victim.rounds = Math.max(victim.rounds, 30);
    victim.kernelNs = Math.max(victim.kernelNs, 10 * US);
    fault.prepare.accept(victim);
    // The kernel is no mere sliver of its test.
    victim.bytes = Math.min(victim.bytes, 20 * victim.kernelNs);
    if (victim.rounds == 1 && trial.machine.stalls()) {
      // One launch that loses less could have stalled.
      victim.kernelNs = Math.max(victim.kernelNs, MS);
    }
    trial.after.set(0, victim.copy());
    fault.worsen.accept(trial.after.get(0));
    return trial.diff().ranges().stream()
        .filter(range -> victim.name.equals(range.name()))
        .findFirst()
        .orElseThrow();
  }

  private static boolean grew(RangeChange range) {
    return range.change().growthPercent() > 10;
  }

  /** A program and its next version, which has gained some cases and lost some. */
  private static final class Trial {
    final List<Case> before = new ArrayList<>();
    final List<Case> after = new ArrayList<>();
    final NoisyMachine machine;
    private final Random random;
    private final boolean timed;

    Trial(long seed, boolean timed) {
      this.timed = timed;
      // Close seeds would give alike first numbers.
      random = new Random(new SplittableRandom(seed).nextLong());
      machine = new NoisyMachine(random);
      int cases = (int) machine.between(1, timed ? 12 : 300);
      IntStream.range(0, cases).forEach(i -> before.add(newCase("old" + i)));
      before.stream().limit(cases - cases / 10).forEach(after::add);
      IntStream.range(0, cases / 8).forEach(i -> after.add(newCase("new" + i)));
    }

    Diff diff() {
      return Diff.of(machine.run(before), machine.run(after), null, new Gate(10));
    }

    private Case newCase(String name) {
      Case each = new Case();
      each.name = "com.example.Suite." + name;
      each.kernel = "kernel" + random.nextInt(5);
      each.rounds = random.nextInt(3) == 0 ? 1 : (int) machine.between(1, 100);
      each.lengthNs = timed ? 300 * MS : 0;
      each.launches = 1 + random.nextInt(3);
      each.sizes = random.nextInt(4) > 0 ? 1 : random.nextBoolean() ? 3 : 20;
      each.kernelNs = machine.between(timed ? 100 * US : 10 * US, 2 * MS) / each.sizes;
      each.bytes = machine.between(16 << 10, 1 << 20);
      each.hostNs = machine.between(200 * US, 3 * MS);
      return each;
    }
  }
}
