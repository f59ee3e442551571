package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Task;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Asks Spark, by reflection, which task the calling thread runs. */
public final class SparkTasks {
  private static final Pattern WORKER =
      Pattern.compile(
          "Executor task launch worker .* in stage (\\d{1,9})\\.\\d+ \\(TID (\\d{1,18})\\)");

  private SparkTasks() {}

  /** Spark names the thread anew for each task. */
  static boolean runsOn(JavaThread thread) {
    return thread.name().startsWith("Executor task launch worker");
  }

  /** For another thread's call. Spark's own classes are on the class path. */
  public static @Nullable Task namedBy(String thread) {
    Matcher name = WORKER.matcher(thread);
    try {
      return !name.matches()
          ? null
          : new Task(
              application(ClassLoader.getSystemClassLoader()),
              Integer.parseInt(name.group(1)),
              Long.parseLong(name.group(2)));
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static String application(ClassLoader loader) throws ReflectiveOperationException {
    Class<?> environments = Class.forName("org.apache.spark.SparkEnv", true, loader);
    Object environment = environments.getMethod("get").invoke(null);
    if (environment == null) {
      return "application";
    }
    Object settings = environments.getMethod("conf").invoke(environment);
    return String.valueOf(
        settings
            .getClass()
            .getMethod("get", String.class, String.class)
            .invoke(settings, "spark.app.id", "application"));
  }

  static @Nullable Task current() {
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      Class<?> contexts = Class.forName("org.apache.spark.TaskContext", true, loader);
      Object context = contexts.getMethod("get").invoke(null);
      if (context == null) {
        return null;
      }
      return new Task(
          application(loader),
          (Integer) contexts.getMethod("stageId").invoke(context),
          (Long) contexts.getMethod("taskAttemptId").invoke(context));
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
