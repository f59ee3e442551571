package dev.gpuagent.it.natives;

import java.io.IOException;
import java.io.UncheckedIOException;

/** What the programs of every framework do alike. */
public final class Stage {
  public static final int FIRST = 3;
  public static final int SECOND = 20;
  public static final String RANGE = "work";
  public static final String SOURCE = "kernel void add(global int *data) { data[0]++; }";

  private Stage() {}

  /** Lies between the set-up and the launches, so that a test can attach. */
  public static void awaitStart() {
    System.out.println("ready");
    try {
      System.in.read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
