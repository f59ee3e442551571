package dev.gpuagent.it.bench;

import dev.gpuagent.it.natives.Late;

/**
 * Never touches a GPU, but calls a JNI library if its argument is jni. Its premain is the empty
 * agent that start-up is compared with.
 */
public final class Hello {
  public static void premain(String options) {}

  public static void main(String[] arguments) {
    System.out.println(arguments[0].equals("jni") ? Late.lookUps() : "hello");
  }
}
