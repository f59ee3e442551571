package dev.gpuagent.model;

/** The Spark task that a thread is running. */
public record Task(String application, int stage, long id) {
  /** Stands for the stages that were not kept. */
  public static final Task OTHERS = new Task(Text.OTHERS, 0, 0);

  public String stageName() {
    return equals(OTHERS) ? application : application + " stage " + stage;
  }
}
