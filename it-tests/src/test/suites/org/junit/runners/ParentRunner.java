package org.junit.runners;

import dev.gpuagent.it.suites.Device;

/** As a version might be whose methods have the known names, and mean something else. */
public class ParentRunner {
  public static void main(String[] arguments) {
    for (int i = 0; i < 2; i++) {
      System.out.println(runLeaf(1L << 40, 0.5, "text", 2.5f, (byte) -3));
      System.out.println(new ParentRunner().runLeaf("one", "two"));
      System.out.println(run());
    }
  }

  static double runLeaf(long big, double half, String text, float single, byte small) {
    Device.launch(1);
    return big + half + text.length() + single + small;
  }

  String runLeaf(String first, String second) {
    Device.launch(1);
    return first + second;
  }

  static long run() {
    return Long.MIN_VALUE;
  }
}
