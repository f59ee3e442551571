package dev.gpuagent.model.totals;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the sums, after a table has thinned their points out, against plain ones. */
class HoldersTest {
  private static final Device GPU = new Device(0, "GPU", "Acme", null, null, null, Map.of());
  private static final int CHANGES = 20_000;

  private final Holdings holdings = new Holdings(64 << 10);
  private final Map<Holder, Long> live = new HashMap<>();
  private final Map<Holder, Long> peaks = new HashMap<>();
  private Map<Holder, Long> atPeak = Map.of();

  private record Buffer(
      Holder stack, String range, Holders.Sums sums, Holders.Sums inRange, long bytes) {}

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void eachScopeHasItsOwnExactPeak(long seed) {
    run(seed, 1000, 3);

    assertThat(told(held -> held.live().bytes())).isEqualTo(live);
    assertThat(told(Holding::peakBytes)).isEqualTo(peaks);
    told(held -> held.atPeak().bytes())
        .forEach(
            (holder, bytes) -> {
              if (holder.scope() == Holder.Scope.STACK) {
                assertThat(bytes).isEqualTo(atPeak.getOrDefault(holder, 0L));
              }
            });
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void stacksAndOuterRangesStayExactWhenRangesAreCountless(long seed) {
    run(seed, 128, CHANGES);

    assertThat(holdings.all()).hasSizeLessThan(140);
    assertThat(told(Holding::peakBytes)).containsAllEntriesOf(peaks);
    assertThat(told(held -> held.live().bytes())).containsAllEntriesOf(live);
  }

  private void run(long seed, int room, int steps) {
    Random random = new Random(seed);
    Holders holders = new Holders(SiteRules.DEFAULT, room, held -> holdings.add((Holding) held));
    List<Buffer> buffers = new ArrayList<>();
    for (int time = 0; time < CHANGES; time++) {
      boolean frees = !buffers.isEmpty() && random.nextBoolean();
      Holder stack = stack(random.nextInt(4), random.nextInt(3));
      String range = random.nextBoolean() ? "load" : "serve/step " + random.nextInt(steps);
      if (!frees) {
        buffers.add(
            new Buffer(
                stack,
                range,
                holders.of(stack),
                holders.of(stack.within(range)),
                1 + random.nextInt(1000)));
      }
      Buffer buffer =
          frees ? buffers.remove(random.nextInt(buffers.size())) : buffers.get(buffers.size() - 1);
      int sign = frees ? -1 : 1;
      holders.add(buffer.sums, new Buffers(sign, sign * buffer.bytes), time, time / 3, false);
      holders.addToRange(buffer.inRange, new Buffers(sign, sign * buffer.bytes), time);
      add(buffer.stack, buffer.range, sign * buffer.bytes, steps < CHANGES);
      if (random.nextInt(100) == 0) {
        holders.flush(time, time / 3);
      }
    }
    holders.flush(CHANGES, CHANGES);
  }

  private void add(Holder stack, String path, long bytes, boolean inDetail) {
    long before = peaks.getOrDefault(stack.all(), 0L);
    List<Holder> all = new ArrayList<>(List.of(stack.line(SiteRules.DEFAULT), stack.all()));
    all.add(stack);
    RangePaths.around(path).stream()
        .limit(inDetail ? 2 : 1)
        .forEach(range -> all.add(stack.within(range)));
    all.forEach(holder -> peaks.merge(holder, live.merge(holder, bytes, Long::sum), Math::max));
    atPeak = peaks.get(stack.all()) > before ? Map.copyOf(live) : atPeak;
  }

  private Map<Holder, Long> told(ToLongFunction<Holding> figure) {
    Map<Holder, Long> told = new HashMap<>();
    holdings.all().stream()
        .map(Holdings::whole)
        .forEach(whole -> told.put(whole.holder(), figure.applyAsLong(whole)));
    return told;
  }

  private static Holder stack(int line, int caller) {
    CallPath path = new CallPath(List.of(frame(line), frame(100 + caller)));
    return Holder.ofStack(GPU, MemoryKind.DEVICE, path);
  }

  private static Frame frame(int line) {
    return new Frame("com.acme.App.run", "App.java", line, Frame.Origin.APPLICATION);
  }
}
