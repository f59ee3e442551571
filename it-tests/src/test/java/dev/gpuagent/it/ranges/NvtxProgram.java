package dev.gpuagent.it.ranges;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import dev.gpuagent.api.GpuRange;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Uses NVTX through {@link Stages}. Its arguments are steps. */
@SuppressWarnings("try")
public final class NvtxProgram {
  static final int FLOOD = 3_000_000;
  static final int FLOOD_LAUNCHES = 20_000;

  private static final BufferedReader INPUT =
      new BufferedReader(new InputStreamReader(System.in, UTF_8));

  private NvtxProgram() {}

  public static void main(String[] steps) throws Exception {
    if (!List.of(steps).contains("open")) {
      Stages.openDevice();
    }
    for (String step : steps) {
      switch (step) {
        case "register" -> Stages.registerNames();
        case "register-many" -> Stages.registerMany();
        case "tour" -> tour();
        case "domains" -> Stages.crossDomains();
        case "nested" -> nested();
        case "overlapping" -> overlapping();
        case "limits" -> limits();
        case "flood" -> flood();
        case "plugin" -> System.load(Beside.path("libplugin.so"));
        case "neighbour" -> System.out.println("opened " + Stages.opensNeighbour());
        case "one" -> one();
        case "own-cupti" -> System.load(System.getProperty("cupti"));
        case "load" -> Stages.pop();
        case "open" -> Stages.openDevice();
        case "decompress" ->
            Function.getFunction("libcuda.so.1", "cuMemBatchDecompressAsync")
                .invokeInt(new Object[] {null, 0L, 0, null, null});
        case "child" -> child();
        case "choose-tool" -> chooseTool();
        default -> await(step);
      }
    }
    Stages.finish();
  }

  private static void tour() {
    // @tour
    Stages.tour();
  }

  private static void one() {
    System.out.println("push " + Stages.push("one"));
    Stages.launch(1);
    System.out.println("pop " + Stages.pop());
  }

  private static void nested() throws InterruptedException {
    Runnable wrapped;
    try (GpuRange request = GpuRange.open("request", 7)) {
      Stages.push("encode");
      Stages.launch(1);
      try (GpuRange layer = GpuRange.open("layer")) {
        Stages.push("matmul");
        Stages.launch(2);
        wrapped = GpuRange.wrap(() -> Stages.launch(4));
        Stages.pop();
        Stages.launch(8);
      }
      Stages.launch(16);
      Stages.pop();
    }
    Thread pool =
        new Thread(
            () -> {
              Stages.push("pool");
              wrapped.run();
              Stages.launch(32);
              Stages.pop();
            });
    pool.start();
    pool.join();
  }

  private static void overlapping() throws InterruptedException {
    long first = Stages.start("first");
    Stages.launch(1);
    long second = Stages.start("second");
    Stages.launch(2);
    Thread other = new Thread(() -> Stages.end(first));
    other.start();
    other.join();
    Stages.launch(4);
    Thread.sleep(20);
    Stages.end(second);
    Stages.end(second);
    Stages.launch(8);
  }

  private static void limits() {
    IntStream.range(0, 40).forEach(depth -> Stages.push("d"));
    Stages.launch(1);
    IntStream.range(0, 39).forEach(depth -> Stages.pop());
    Stages.launch(2);
    Stages.pop();
    Stages.push("x" + "\u00e9".repeat(5000));
    Stages.launch(4);
    Stages.pop();
    long[] open = LongStream.range(0, 1030).map(each -> Stages.start("open")).toArray();
    LongStream.of(open).forEach(Stages::end);
    Stages.launch(8);
  }

  private static void flood() {
    Stages.push("before");
    // @before
    Stages.launch(7);
    Stages.pop();
    // @flood
    Stages.flood(FLOOD, FLOOD / FLOOD_LAUNCHES, true);
    // @after
    Stages.launch(9);
  }

  private static void child() {
    Function.getFunction("c", "system").invokeInt(new Object[] {"env | grep -c NVTX_"});
  }

  /** As a profiler does that a program starts itself. */
  private static void chooseTool() {
    Function.getFunction("c", "setenv")
        .invokeInt(new Object[] {"NVTX_INJECTION64_PATH", System.getProperty("tool"), 1});
  }

  private static void await(String word) throws IOException {
    System.out.println(word);
    INPUT.readLine();
  }
}
