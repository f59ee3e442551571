package dev.gpuagent.analysis.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.totals.Holders;
import dev.gpuagent.model.totals.Holdings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each program is a service of one line, which gets ten requests a second. */
class LeaksTest {
  private static final Device GPU = new Device(0, "GPU", "Acme", null, null, null, Map.of());
  private static final long MIB = 1 << 20;
  private static final long REQUEST_NS = 100_000_000;
  private static final int REQUESTS = 5000;
  private static final int SEEDS = 100;
  private static final String BINDING = "jcuda.driver.JCudaDriver.cuMemAlloc";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "weights",
        "late weights",
        "cache",
        "full at 80%",
        "last 50",
        "queue",
        "pool",
        "doubling pool",
        "slow load",
        "handed over",
        "weights, freed at last",
        "cache, and a later failure",
        "emptied at a failure",
        "cache, and an earlier failure",
        "evicts at each failure"
      })
  void isNoLeak(String shape) {
    assertThat(leaksAmongSeeds(shape)).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "steady",
        "rare",
        "beside weights",
        "beside a queue",
        "from 70%",
        "one buffer",
        "beside a filling cache",
        "freed at last",
        "until the device is full",
        "full, beside brief buffers"
      })
  void isALeak(String shape) {
    assertThat(leaksAmongSeeds(shape)).isEqualTo(SEEDS);
  }

  @Test
  void givesTheRateAndWhenTheDeviceIsFull() {
    assertThat(new Service(1, BINDING).run("steady").get(0).evidence())
        .isEqualTo(
            "5000 buffers (4.88 GiB) allocated here were still held at the end, and that kept"
                + " growing by 10.0 MiB a second. At that rate the device is full in 2 h.");
  }

  @Test
  void aPoolThatKeepsGrowingIsNamed() {
    Finding leak = new Service(1, "ai.onnxruntime.OrtSession.run").run("steady").get(0);

    assertThat(leak.evidence()).contains("The line made the pool of ONNX Runtime grow");
    assertThat(leak.advice()).startsWith("Close or dispose of what ai.onnxruntime.OrtSession.run");
  }

  @Test
  void onlyJavaCppsObjectsWaitForTheCollector() {
    assertThat(advice("org.bytedeco.opencv.opencv_core.GpuMat.allocate"))
        .startsWith("Close each one")
        .contains("JavaCPP frees it only after the garbage collector has found it");
    assertThat(advice("org.bytedeco.cuda.global.cudart.cudaMalloc")).doesNotContain("collector");
    assertThat(advice(BINDING)).doesNotContain("collector");
  }

  private static String advice(String callee) {
    return new Service(1, callee).run("steady").get(0).advice();
  }

  private static long leaksAmongSeeds(String shape) {
    return LongStream.range(0, SEEDS)
        .filter(seed -> !new Service(seed, BINDING).run(shape).isEmpty())
        .count();
  }

  private static final class Service {
    private final Holdings holdings = new Holdings(1 << 20);
    private final Holders holders =
        new Holders(SiteRules.DEFAULT, 100, held -> holdings.add((Holding) held));
    private final Deque<Long> queue = new ArrayDeque<>();
    private final List<OutOfMemory> failures = new ArrayList<>();
    private final Set<Integer> keys = new HashSet<>();
    private final Random random;
    private final Holders.Sums line;
    private final Holders.Sums other;
    private int request;
    private int most;

    Service(long seed, String callee) {
      random = new Random(seed);
      line = calledFrom(callee, 10);
      other = calledFrom(callee, 11);
    }

    private Holders.Sums calledFrom(String callee, int callersLine) {
      CallPath path =
          new CallPath(
              List.of(
                  new Frame(callee, null, 0, Frame.Origin.LIBRARY),
                  new Frame("com.acme.App.serve", "App.java", 1, Frame.Origin.APPLICATION),
                  new Frame(
                      "com.acme.App.main", "App.java", callersLine, Frame.Origin.APPLICATION)));
      return holders.of(Holder.ofStack(GPU, MemoryKind.DEVICE, path));
    }

    List<Finding> run(String shape) {
      IntConsumer serve = shapeOf(shape);
      for (; request < REQUESTS; request++) {
        serve.accept(request);
        if (request % 5 == 4) {
          holders.flush(request * REQUEST_NS, 3L * request + 3);
        }
      }
      return Leaks.in(holdings, failures, SiteRules.DEFAULT, (device, atPeak) -> 72_000 * MIB);
    }

    private IntConsumer shapeOf(String shape) {
      return switch (shape) {
        case "weights" -> i -> allocate(i == 0 ? 300 : 0);
        case "late weights" -> i -> allocate(i >= REQUESTS - 100 ? 3 : 0);
        case "slow load" -> i -> allocate(i < REQUESTS / 2 ? 1 : 0);
        case "cache" -> i -> allocate(keys.add(random.nextInt(REQUESTS / 2)) ? 1 : 0);
        case "full at 80%" -> i -> allocate(i < REQUESTS * 0.8 ? 1 : 0);
        case "last 50" -> i -> keep(1, 50);
        case "queue" -> i -> walk();
        case "pool" -> i -> growTo((int) (50 + 15 * random.nextGaussian()));
        case "doubling pool" ->
            i ->
                growTo(Integer.highestOneBit(Math.max(1, (int) (50 + 15 * random.nextGaussian()))));
        case "steady" -> i -> allocate(1);
        case "rare" -> i -> allocate(random.nextInt(20) == 0 ? 1 : 0);
        case "beside weights" -> i -> allocate(i == 0 ? 3000 : i % 50 == 0 ? 1 : 0);
        case "beside a queue" -> shapeOf("queue").andThen(shapeOf("steady"));
        case "from 70%" -> i -> allocate(i == 0 || i > REQUESTS * 0.7 ? 1 : 0);
        case "one buffer" -> i -> replace(MIB + 4096L * i);
        case "beside a filling cache" ->
            i -> allocateBy(i % 5 == 0 ? 1 : 0, i < REQUESTS / 2 ? 1 : 0);
        case "handed over" -> i -> allocateBy(1, i == 0 ? REQUESTS : -1);
        case "freed at last" ->
            shapeOf("steady").andThen(i -> free(i == REQUESTS - 1 ? REQUESTS : 0));
        case "weights, freed at last" ->
            shapeOf("weights").andThen(i -> free(i == REQUESTS - 1 ? 300 : 0));
        case "until the device is full" -> shapeOf("slow load").andThen(failingAt(REQUESTS / 2));
        case "cache, and a later failure" -> shapeOf("slow load").andThen(failingAt(REQUESTS - 9));
        case "cache, and an earlier failure" ->
            shapeOf("slow load").andThen(failingAt(REQUESTS / 4));
        case "evicts at each failure" ->
            shapeOf("until the device is full")
                .andThen(i -> free(i > REQUESTS / 2 ? 1 : 0))
                .andThen(i -> allocate(i > REQUESTS / 2 ? 1 : 0));
        case "full, beside brief buffers" ->
            shapeOf("until the device is full")
                .andThen(i -> allocateBy(0, 1))
                .andThen(i -> allocateBy(0, -1));
        case "emptied at a failure" ->
            shapeOf("until the device is full")
                .andThen(i -> free(i == REQUESTS / 2 + 1 ? 2000 : 0));
        default -> throw new IllegalArgumentException(shape);
      };
    }

    private IntConsumer failingAt(int when) {
      return i -> {
        if (i == when) {
          holders.flush(i * REQUEST_NS, 3L * i);
          failures.add(
              new OutOfMemory(
                  0,
                  3L * i,
                  CallPath.NONE,
                  null,
                  GPU,
                  MemoryKind.DEVICE,
                  "",
                  "",
                  MIB,
                  Buffers.NONE,
                  List.of(),
                  null));
        }
      };
    }

    private void free(int buffers) {
      IntStream.range(0, buffers).forEach(i -> add(-1, -MIB));
    }

    private void walk() {
      keep(1, Math.max(0, queue.size() + random.nextInt(3) - 1));
    }

    private void growTo(int buffers) {
      allocate(buffers - most);
      most = Math.max(most, buffers);
    }

    private void keep(int more, int atMost) {
      for (int i = 0; i < more; i++) {
        queue.add(1L + random.nextInt((int) MIB));
        add(1, queue.getLast());
      }
      while (queue.size() > atMost) {
        add(-1, -queue.remove());
      }
    }

    private void replace(long bytes) {
      queue.add(bytes);
      add(1, bytes);
      keep(0, 1);
    }

    private void allocate(int buffers) {
      for (int i = 0; i < buffers; i++) {
        add(1, MIB);
      }
    }

    private void allocateBy(int firstStack, int secondStack) {
      allocate(firstStack);
      holders.add(
          other,
          new Buffers(secondStack, secondStack * MIB),
          request * REQUEST_NS,
          3L * request,
          false);
    }

    private void add(int count, long bytes) {
      holders.add(line, new Buffers(count, bytes), request * REQUEST_NS, 3L * request, false);
    }
  }
}
