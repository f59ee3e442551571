package dev.gpuagent.it.programs;

import java.util.TreeSet;

/** Uses no GPU, and prints what an agent could have changed. */
public final class NoGpu {
  public static void main(String[] arguments) {
    Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .sorted()
        .forEach(System.out::println);
    System.out.println(new TreeSet<>(System.getProperties().stringPropertyNames()));
  }
}
