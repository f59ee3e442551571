package dev.gpuagent.it.natives;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.api.GpuRange;
import java.util.Scanner;

/** The Java side of late.c. The property "late" names the library. */
public final class Late {
  static {
    System.load(System.getProperty("late"));
  }

  public static void main(String[] arguments) {
    System.out.println(lookUps());
    open();
    Stage.awaitStart();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      launch();
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        launch();
      }
    }
    System.out.println("result " + result());
  }

  /** Answers each line of its input. */
  public static final class Obedient {
    public static void main(String[] arguments) {
      System.out.println("ready");
      for (Scanner input = new Scanner(System.in, UTF_8); input.hasNextLine(); ) {
        System.out.println(obey(input.nextLine()));
      }
    }

    private static Object obey(String command) {
      switch (command) {
        case "open" -> open();
        case "tool" -> addTool();
        case "foreign" -> launchOnOwnThread();
        case "launch" -> launch();
        case "fork" -> {
          return fork(200);
        }
        case "look" -> {
          return isRedirected() + " " + lookUps();
        }
        default -> {
          return hookedEntries();
        }
      }
      return result() + " " + seenByTool();
    }
  }

  public static native void open();

  public static native void launch();

  public static native void shutGate();

  public static native void openGate();

  static native void launchPinned(int[] array, int times);

  static native int result();

  static native void plugIn(String file);

  static native void launchOnOwnThread();

  static native void launchAtExit();

  static native int fork(int children);

  static native void addTool();

  static native int seenByTool();

  static native int hookedEntries();

  static native boolean isRedirected();

  public static native String lookUps();
}
