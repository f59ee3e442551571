package dev.gpuagent.it.bench;

/**
 * Runs an example's main again and again, and prints its least time: start-up is measured apart.
 */
public final class Repeated {
  public static void main(String[] arguments) throws ReflectiveOperationException {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 6; i++) {
      long start = System.nanoTime();
      Class.forName("dev.gpuagent.examples." + arguments[0])
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[] {arguments[1]});
      least = Math.min(least, System.nanoTime() - start);
    }
    System.out.println(least);
  }
}
