package dev.gpuagent.it.bench;

/** Never touches a GPU. Its premain is the empty agent that start-up is compared with. */
public final class Hello {
  public static void premain(String options) {}

  public static void main(String[] arguments) {
    System.out.println("hello");
  }
}
