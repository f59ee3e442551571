package dev.gpuagent.it.ranges;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.LockSupport;

/** The Java side of stages.c, a framework with NVTX and a worker thread. */
public final class Stages {
  static final String LIBRARY = System.getProperty("stages");

  static {
    System.load(LIBRARY);
  }

  private Stages() {}

  public static void openDevice() {
    try (InputStream ptx = Stages.class.getResourceAsStream("../programs/kernels.ptx")) {
      open(new String(ptx.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static native void open(String ptx);

  public static native void launch(int count);

  static native boolean opensNeighbour();

  public static native void finish();

  public static native int push(String name);

  public static native int pop();

  static native long start(String name);

  static native void end(long id);

  static native void registerNames();

  static native void registerMany();

  static native void tour();

  static native void crossDomains();

  static native void flood(int ranges, int launchEvery, boolean numbered);

  public static native void startWorker();

  public static native void run(int launches);

  static native void think();

  static native void thinkOnThread(boolean sleeps, boolean waits);

  static native void hold();

  static native void callBack();

  /** Stays in Java, blocked, until the thread is interrupted. */
  static void calledBack() {
    while (!Thread.interrupted()) {
      LockSupport.park();
    }
  }

  static native void awaitHolder();

  static native void release();

  static native void runOnSignal(String path);
}
