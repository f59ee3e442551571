package dev.gpuagent.spark;

import static dev.gpuagent.spark.Counter.ONE_ITEM;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jocl.CL.clEnqueueNDRangeKernel;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Two tasks that launch, write their process id to a file named after their executor, and never
 * end. Each line of input names an executor for Spark to kill.
 */
public final class StuckTasks {
  static final int LAUNCHES = 250;

  private StuckTasks() {}

  public static void main(String[] arguments) {
    String folder = arguments[0];
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      var tasks = spark.parallelize(List.of(1, 2), 2).foreachAsync(item -> work(folder));
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(executor -> System.out.println(spark.sc().killExecutor(executor)));
      tasks.cancel(true);
    }
  }

  private static void work(String folder) throws IOException, InterruptedException {
    Counter gpu = new Counter();
    for (int i = 0; i < LAUNCHES; i++) {
      // @launch
      clEnqueueNDRangeKernel(gpu.queue, gpu.kernel, 1, null, ONE_ITEM, null, 0, null, null);
    }
    gpu.read();
    Files.writeString(
        Path.of(folder, "executor-" + SparkEnv.get().executorId()),
        ProcessHandle.current().pid() + "\n");
    Thread.sleep(Long.MAX_VALUE);
  }
}
