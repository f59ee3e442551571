package dev.gpuagent.it.programs;

/** Has the JVM verify the named classes, which needs none of their native libraries. */
public final class Linking {
  public static void main(String[] names) throws ClassNotFoundException {
    for (String name : names) {
      Class.forName(name, false, Linking.class.getClassLoader()).getDeclaredMethods();
    }
  }
}
