package dev.gpuagent.it.company;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Scanner;
import java.util.function.IntSupplier;

/** The Java side of neighbour.c. As a program, it answers each line of its input. */
public final class Neighbour {
  private static final String FOLDER = System.getProperty("libraries");

  private static int[] nothing;
  private static int zero;

  static {
    System.load(library("company"));
  }

  public static void main(String[] arguments) throws IOException {
    System.out.println("ready");
    for (Scanner input = new Scanner(System.in, UTF_8); input.hasNextLine(); ) {
      System.out.println(obey(input.nextLine()));
    }
  }

  private static Object obey(String command) throws IOException {
    switch (command) {
      case "patch" -> patch();
      case "chain" -> chain();
      case "crash" -> crash(0x100000);
      case "unpatch" -> unpatch();
      default -> {
        return answer(command);
      }
    }
    return "done";
  }

  private static Object answer(String question) throws IOException {
    return switch (question) {
      case "linked" -> build(library("driver"), "");
      case "opened", "constructor" -> build(library("driver"), library(question));
      case "shim" -> build(library("shim"), "");
      case "fork amid look-ups" -> forkAmidLookUps(100);
      case "faults" -> faults();
      case "hang up" -> hangUp();
      case "look up" -> lookUpOpenCl();
      case "fork" -> fork(3);
      case "protection" -> protectionOf(importAddress());
      default -> throw new IllegalArgumentException(question);
    };
  }

  /** The JVM learns of each by a signal. */
  static String faults() {
    StringBuilder thrown = new StringBuilder();
    for (IntSupplier fault : List.<IntSupplier>of(() -> nothing.length, () -> 1 / zero)) {
      try {
        thrown.append(fault.getAsInt());
      } catch (NullPointerException | ArithmeticException e) {
        thrown.append(e.getClass().getSimpleName()).append(' ');
      }
    }
    return thrown.toString().strip();
  }

  private static String protectionOf(long address) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .map(line -> line.split("[- ]", 3))
        .filter(cells -> Long.parseUnsignedLong(cells[1], 16) > address)
        .map(cells -> cells[2].substring(0, 3))
        .findFirst()
        .orElseThrow();
  }

  private static String library(String name) {
    return FOLDER + "/lib" + name + ".so";
  }

  static native int fork(int children);

  private static native int build(String driver, String compiler);

  private static native int forkAmidLookUps(int children);

  private static native void chain();

  private static native void crash(long address);

  private static native int hangUp();

  private static native void patch();

  private static native void unpatch();

  private static native long importAddress();

  private static native int lookUpOpenCl();
}
