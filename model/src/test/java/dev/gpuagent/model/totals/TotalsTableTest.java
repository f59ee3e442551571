package dev.gpuagent.model.totals;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.SizeTotals;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TotalsTableTest {
  private static final Device GPU = new Device(0, "GPU", "Acme", null, null, null, Map.of());
  private static final DeviceQueue QUEUE = new DeviceQueue(GPU, "CUDA", "stream");

  /** Count, nanoseconds and bytes. */
  private record Sum(long count, long gpuNs, long bytes) {
    Sum plus(Sum other) {
      return new Sum(count + other.count, gpuNs + other.gpuNs, bytes + other.bytes);
    }
  }

  private final Map<Row, Sum> truth = new HashMap<>();
  private Folding folding;
  private TotalsTable table;
  private long nowNs;
  private long blocks = 1;

  static LongStream seeds() {
    return LongStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void allTotalsAndEachParentEqualAPlainSumWhateverTheBudget(long seed) {
    Random random = new Random(seed * 7919);
    long budget = 24_000L << random.nextInt(6);
    open(budget);
    int[] variety = random.ints(7, 0, 6).map(power -> (int) Math.pow(4, power)).toArray();
    for (int i = 0; i < 2500; i++) {
      blocks = random.nextInt(variety[6]);
      String range = null;
      for (int depth = random.nextInt(4); depth > 0; depth--) {
        int name = random.nextInt(range == null ? Math.min(8, variety[0]) : variety[0]);
        range = RangePaths.of(range, depth % 2 == 0 ? "step " + name : word(name));
      }
      launch(
          path(random.nextInt(variety[1]), random.nextInt(variety[2])),
          word(random.nextInt(variety[3])),
          range,
          "worker-" + random.nextInt(variety[4]),
          random.nextInt(variety[5]),
          1 + random.nextInt(1 << random.nextInt(20)));
      assertThat(folding.bytes()).isLessThan(budget + 4000);
    }
    for (OperationSums sums : table.operations()) {
      List<SizeTotals> sizes = sums.sizes.totals();
      assertThat(sizes.stream().mapToLong(SizeTotals::count).sum()).isEqualTo(sums.count);
      assertThat(sizes.stream().mapToLong(SizeTotals::gpuNs).sum()).isEqualTo(sums.gpuNs);
      assertThat(sizes)
          .allMatch(
              each ->
                  each.size() == SizeTotals.MIXED
                      || each.sumOfSizes() == (double) (each.size() * each.count()));
    }
    Map<Row, Sum> shown = shown();

    assertThat(by(shown, row -> List.of("all"))).isEqualTo(by(truth, row -> List.of("all")));
    assertEachShownIsWhole(
        shown, row -> Stream.of(lineOf(row)).filter(line -> !line.equals(Text.OTHERS)).toList());
    assertEachShownIsWhole(
        shown, row -> row.key().path().isFolded() ? List.of() : List.of(row.key().path()));
    assertEachShownIsWhole(
        shown,
        row -> Task.OTHERS.equals(row.key().stage()) ? List.of() : List.of(row.key().stage()));
    assertEachShownIsWhole(
        shown,
        row ->
            List.of(row.key().name()).stream().filter(name -> !name.equals(Text.OTHERS)).toList());
    assertEachNameIsWhole(shown, row -> List.of(row.thread()));
    assertEachNameIsWhole(shown, row -> RangePaths.around(row.key().range()));
    if (variety[1] * 1000L < budget / 2) {
      assertThat(by(shown, row -> List.of(lineOf(row))))
          .isEqualTo(by(truth, row -> List.of(lineOf(row))));
    }
  }

  @Test
  void namesThatDifferInANumberFoldFirstAndKeepWhatIsWithinThem() {
    open(200_000);
    for (int i = 0; i < 10_000; i++) {
      launch(path(1, i % 5), "k", "train/step " + i + "/layer" + i % 2, "main", 0, 10);
      launch(path(2, 0), "k", "GET " + new UUID(i * 0x9E3779B97F4A7C15L, -i), "main", 0, 10);
    }
    Map<Row, Sum> shown = shown();

    assertThat(counts(shown, row -> RangePaths.around(row.key().range())))
        .isEqualTo(
            Map.of(
                "train",
                10_000L,
                "train/step (n)",
                10_000L,
                "train/step (n)/layer0",
                5000L,
                "train/step (n)/layer1",
                5000L,
                "GET (n)",
                10_000L));
    assertThat(foldedIn(shown)).containsExactly(Detail.RANGES);
  }

  @Test
  void lightNamesFoldIntoTheirParentAndHeavyOnesStay() {
    open(200_000);
    for (int i = 0; i < 10_000; i++) {
      launch(path(1, 0), "k", "serve/" + word(i), "main", 0, 10);
      launch(path(1, 0), "k", "serve/warm up", "main", 0, 10);
    }
    Map<Row, Sum> shown = shown();

    assertThat(counts(shown, row -> RangePaths.around(row.key().range())))
        .containsEntry("serve", 20_000L)
        .containsEntry("serve/warm up", 10_000L)
        .containsKey("serve/(others)");
    assertThat(foldedIn(shown)).containsExactly(Detail.RANGES);
  }

  @Test
  void stacksFoldIntoTheirLineWhileAFewRangesAndKernelsStay() {
    open(200_000);
    for (int i = 0; i < 12_000; i++) {
      launch(path(i % 10, i), word(i % 3), word(i % 4), "main", 0, 10);
    }
    Map<Row, Sum> shown = shown();

    assertThat(foldedIn(shown)).containsExactly(Detail.STACKS);
    assertThat(counts(shown, row -> List.of(lineOf(row))).values()).hasSize(10).containsOnly(1200L);
  }

  @Test
  void theGeometryThatTakesTheTimeOutlastsAFloodOfOthers() {
    open(1 << 20);
    for (int i = 0; i < 5000; i++) {
      blocks = i % 2 == 0 || i < 100 ? 100 + i : 64;
      launch(path(1, 0), "k", null, "main", 0, 10);
    }
    assertThat(table.operations())
        .singleElement()
        .satisfies(
            sums -> {
              assertThat(sums.gpuNs).isEqualTo(50_000);
              assertThat(sums.geometries.times())
                  .hasSize(Geometries.MOST)
                  .containsEntry(new Geometry(new Dim3(64, 1, 1), null, List.of()), 24_500L);
            });
  }

  @Test
  void theFirstSizesAreKeptApartAndTheOthersMixed() {
    open(1 << 20);
    for (int i = 0; i < 100; i++) {
      blocks = i < 50 ? 1 : 1 + i % 10;
      launch(path(1, 0), "k", null, "main", 0, 10 * blocks);
    }
    assertThat(table.operations().iterator().next().sizes.totals())
        .hasSize(Sizes.MOST + 1)
        .extracting(SizeTotals::size, SizeTotals::count, SizeTotals::sumOfSizes, SizeTotals::gpuNs)
        .startsWith(tuple(1L, 55L, 55.0, 550L), tuple(2L, 5L, 10.0, 100L))
        .endsWith(tuple(SizeTotals.MIXED, 10L, 95.0, 950L));
  }

  @Test
  void geometriesGoAfterStacksAndBeforeLines() {
    open(200_000);
    for (int i = 0; i < 4000; i++) {
      blocks = i / 200;
      launch(path(i % 200, i), "k", null, "main", 0, 10);
    }
    assertThat(table.operations()).allMatch(sums -> sums.geometries.times().size() <= 2);
    assertThat(counts(shown(), row -> List.of(lineOf(row))).values())
        .hasSize(200)
        .containsOnly(20L);
  }

  @Test
  void aBriefRangeThatKeepsComingOutlastsLongOnesThatCameOnce() {
    open(200_000);
    for (int i = 0; i < 3000; i++) {
      launch(path(1, 0), "k", word(i), "main", 0, 100_000);
      launch(path(1, 0), "k", "brief", "main", 0, 1);
    }
    assertThat(counts(shown(), row -> List.of(row.key().range()))).containsEntry("brief", 3000L);
  }

  @Test
  void aLightParentOutlastsHeavierLeaves() {
    open(200_000);
    for (int i = 0; i < 3000; i++) {
      launch(
          path(1, 0),
          "k",
          i % 100 < 2 ? "train/" + word(i) : word(i),
          "main",
          0,
          i % 100 < 2 ? 1 : 1000);
    }
    assertThat(counts(shown(), row -> RangePaths.around(row.key().range())))
        .containsEntry("train", 60L);
  }

  @ParameterizedTest
  @CsvSource({"train, eval", "resnet50, resnet101"})
  void outermostRangesOutlastStacksAndHeavierRangesWithinOthers(String heavy, String light) {
    open(24_000);
    for (int i = 0; i < 6000; i++) {
      launch(path(i % 6, i), "k", heavy + "/" + word(i), "main", 0, 1000);
      if (i % 500 == 0) {
        launch(path(1, i), "k", light + "/" + word(i), "main", 0, 1);
      }
    }
    assertThat(counts(shown(), row -> RangePaths.around(row.key().range())))
        .containsEntry(heavy, 6000L)
        .containsEntry(light, 12L);
  }

  @Test
  void aNameThatComesFoldedTakesInItsFamily() {
    open(1 << 20);
    launch(path(1, 0), "k", "train/step 1", "main", 0, 10);
    launch(path(1, 0), "k", "train/step (n)", "main", 0, 10);

    assertThat(counts(shown(), row -> List.of(row.key().range())))
        .isEqualTo(Map.of("train/step (n)", 2L));
  }

  @Test
  void aSinkThatFailsGetsEachEventOnce() {
    open(1 << 20);
    for (int line = 0; line < 3; line++) {
      launch(path(line, 0), "k", null, "main", 0, 10);
    }
    table.accept(new Loss(5, Loss.Kind.UNTIMED, "a reason", 2));
    table.accept(new Loss(9, Loss.Kind.UNTIMED, "a reason", 3));
    List<Event> events = new ArrayList<>();
    AtomicLong tries = new AtomicLong();
    EventSink flaky =
        event -> {
          if (tries.incrementAndGet() % 2 == 1) {
            throw new IllegalStateException();
          }
          events.add(event);
        };
    for (int i = 0; i < 8; i++) {
      assertThatThrownBy(() -> table.drain(flaky)).isInstanceOf(IllegalStateException.class);
    }
    table.drain(flaky);

    assertThat(events)
        .extracting(event -> event.getClass().getSimpleName())
        .containsExactly(
            "OperationTotals",
            "OperationTotals",
            "OperationTotals",
            "DeviceBusy",
            "CallTotals",
            "CallTotals",
            "CallTotals",
            "Loss");
    assertThat(events.get(7)).isEqualTo(new Loss(9, Loss.Kind.UNTIMED, "a reason", 5));
  }

  private void open(long budget) {
    folding = new Folding(budget, Distribution.BITS, () -> {});
    table =
        new TotalsTable(
            folding,
            SiteRules.DEFAULT,
            true,
            new TimeDetail(budget / 4),
            (key, startNs, endNs) -> table.addBusy(GPU, startNs, endNs, endNs - startNs));
  }

  private void launch(
      CallPath path, String kernel, String range, String thread, int stage, long durationNs) {
    Caller caller = new Caller(new JavaThread(1, thread), path, range, new Task("app", stage, 0));
    Operation operation =
        new Operation(
            QUEUE,
            new Work(OperationKind.KERNEL, kernel, durationNs % 7, new Dim3(blocks, 1, 1), null),
            nowNs,
            durationNs,
            Timing.DEVICE,
            List.of());
    table.accept(
        new Call(
            caller,
            "launch",
            CallKind.LAUNCH,
            nowNs - 2,
            nowNs - 1,
            null,
            List.of(),
            List.of(operation),
            false));
    truth.merge(
        new Row(Key.of(operation, caller), thread),
        new Sum(1, durationNs, durationNs % 7),
        Sum::plus);
    nowNs += durationNs + 1_000_000;
  }

  /** As a trace would get them. */
  private Map<Row, Sum> shown() {
    Map<Row, Sum> rows = new HashMap<>();
    long[] busyNsAndCalls = new long[2];
    table.drain(
        new EventVisitor() {
          @Override
          public void on(OperationTotals totals) {
            assertThat(
                    rows.put(
                        new Row(totals.key(), totals.thread()),
                        new Sum(totals.count(), totals.durationNs(), totals.bytes())))
                .isNull();
          }

          @Override
          public void on(DeviceBusy busy) {
            busyNsAndCalls[0] += busy.stretches().stream().mapToLong(Stretch::busyNs).sum();
          }

          @Override
          public void on(CallTotals calls) {
            busyNsAndCalls[1] += calls.count();
          }
        });
    Sum all = truth.values().stream().reduce(Sum::plus).orElseThrow();
    assertThat(busyNsAndCalls).containsExactly(all.gpuNs, all.count);
    return rows;
  }

  private <T> void assertEachShownIsWhole(Map<Row, Sum> shown, Function<Row, List<T>> values) {
    Map<T, Sum> wanted = by(truth, values);
    by(shown, values)
        .forEach((value, sum) -> assertThat(sum).as("%s", value).isEqualTo(wanted.get(value)));
  }

  /** One with a number folded has the work of all the names that it stands for. */
  private void assertEachNameIsWhole(Map<Row, Sum> shown, Function<Row, List<String>> names) {
    Map<String, Sum> wanted = by(truth, names);
    by(shown, names)
        .forEach(
            (name, sum) -> {
              if (name.contains(Text.ANY_NUMBER) && !name.endsWith(Text.OTHERS)) {
                Predicate<String> isMember =
                    Pattern.compile(name.replace(Text.ANY_NUMBER, "\\d+")).asMatchPredicate();
                assertThat(
                        wanted.keySet().stream()
                            .filter(isMember)
                            .map(wanted::get)
                            .reduce(Sum::plus))
                    .as(name)
                    .contains(sum);
              } else if (!name.endsWith(Text.OTHERS)) {
                assertThat(sum).as(name).isEqualTo(wanted.get(name));
              }
            });
  }

  private static <T> Map<T, Sum> by(Map<Row, Sum> rows, Function<Row, List<T>> values) {
    Map<T, Sum> sums = new HashMap<>();
    rows.forEach(
        (row, sum) -> values.apply(row).forEach(value -> sums.merge(value, sum, Sum::plus)));
    return sums;
  }

  private static Map<String, Long> counts(Map<Row, Sum> rows, Function<Row, List<String>> values) {
    return by(rows, values).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().count));
  }

  private static List<Detail> foldedIn(Map<Row, Sum> rows) {
    return Arrays.stream(Detail.values())
        .filter(detail -> rows.keySet().stream().anyMatch(detail::isFoldedIn))
        .toList();
  }

  private static String lineOf(Row row) {
    return SiteRules.DEFAULT.siteOf(row.key().path());
  }

  private static CallPath path(int line, int callerLine) {
    return new CallPath(
        List.of(
            new Frame("App.run", "App.java", line, Frame.Origin.APPLICATION),
            new Frame("App.main", "App.java", callerLine, Frame.Origin.APPLICATION)));
  }

  /** A name without digits. */
  private static String word(int number) {
    return (number < 10 ? "" : word(number / 10)) + (char) ('k' + number % 10);
  }
}
