package dev.gpuagent.spark;

import static dev.gpuagent.spark.Counter.ONE_ITEM;
import static org.jocl.CL.clEnqueueNDRangeKernel;

import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;

/**
 * Launches on both sides of a shuffle. For each task it prints the application, stage, task,
 * process and the launches that the device counted, with tabs between them.
 */
public final class TwoStages {
  private TwoStages() {}

  public static void main(String[] arguments) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      CollectionAccumulator<String> tasks = spark.sc().collectionAccumulator();
      spark
          .parallelize(List.of(100, 201, 302, 403, 504, 605), 6)
          .mapToPair(launches -> new Tuple2<>(launches % 3, map(launches, tasks)))
          .reduceByKey(Integer::sum, 3)
          .foreach(sum -> reduce(sum._2() / 10, tasks));
      tasks.value().forEach(task -> System.out.println(spark.sc().applicationId() + "\t" + task));
    }
  }

  private static int map(int launches, CollectionAccumulator<String> tasks) {
    try (Counter gpu = new Counter()) {
      for (int i = 0; i < launches; i++) {
        // @map
        clEnqueueNDRangeKernel(gpu.queue, gpu.kernel, 1, null, ONE_ITEM, null, 0, null, null);
      }
      tasks.add(describeTask(gpu.read()));
    }
    return launches;
  }

  private static void reduce(int launches, CollectionAccumulator<String> tasks) {
    try (Counter gpu = new Counter()) {
      for (int i = 0; i < launches; i++) {
        // @reduce
        clEnqueueNDRangeKernel(gpu.queue, gpu.kernel, 1, null, ONE_ITEM, null, 0, null, null);
      }
      tasks.add(describeTask(gpu.read()));
    }
  }

  private static String describeTask(int launches) {
    TaskContext task = TaskContext.get();
    return "%s\t%s\t%s\t%s"
        .formatted(task.stageId(), task.taskAttemptId(), ProcessHandle.current().pid(), launches);
  }
}
