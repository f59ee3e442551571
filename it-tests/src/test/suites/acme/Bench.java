package acme;

import dev.gpuagent.it.suites.Device;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

public class Bench {
  @State(Scope.Benchmark)
  public static class Input {
    @Param({"1", "2"})
    public int size;

    @Param("a/b")
    public String path;

    @Setup(Level.Trial)
    public void load() {
      Device.launch(100);
    }

    @TearDown(Level.Trial)
    public void unload() {
      Device.launch(100);
    }
  }

  @Benchmark
  @BenchmarkMode(Mode.SingleShotTime)
  @Warmup(iterations = 2)
  @Measurement(iterations = 3)
  public void shot(Input input) {
    // @shot
    Device.launch(input.size);
  }

  /** JMH takes a sample of each invocation that is as slow as this. */
  @Benchmark
  @BenchmarkMode(Mode.SampleTime)
  @Threads(2)
  @Warmup(iterations = 1, time = 1)
  @Measurement(iterations = 1, time = 1)
  public void crowd() throws InterruptedException {
    Device.launch(1);
    Thread.sleep(5);
  }
}
