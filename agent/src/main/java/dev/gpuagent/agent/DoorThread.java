package dev.gpuagent.agent;

import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.instrumentation.natives.Mailbox;
import dev.gpuagent.instrumentation.natives.NativeInterception;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import org.jspecify.annotations.Nullable;

/**
 * Opens the native door when the watch on libraries asks, and reads it until the recording ends.
 */
final class DoorThread implements Runnable {
  private static final long DELAY_PAUSE_NS = 10_000_000;

  /** C starts it, in a JVM that turns out to use a GPU. */
  final Thread thread;

  private final Recording recording;
  private final Log log;
  private volatile boolean ending;
  private volatile boolean exiting;
  private volatile @Nullable NativeInterception door;
  private volatile @Nullable Session session;
  private final Latch done = new Latch();
  private volatile String seen = "";
  private int wanted;

  DoorThread(Recording recording, Log log) {
    this.recording = recording;
    this.log = log;
    thread = OwnThreads.create("gpuagent-door", this);
  }

  @Override
  public void run() {
    Faults faults = new Faults(log);
    try {
      if (!faults.persist("the native door is shut", false, this::step)) {
        LibraryListener.stop();
      }
      faults.persist("the native door was not closed", false, this::finish);
    } finally {
      NativeInterception opened = door;
      seen = opened == null ? "" : opened.seen();
      done.open();
    }
  }

  /** From another thread. Gives what the door has seen. */
  String close(boolean jvmExits, long timeoutMs) {
    exiting = jvmExits;
    ending = true;
    Session opened = session;
    if (opened == null) {
      return "";
    }
    Mailbox.wake();
    done.await(System.nanoTime() + timeoutMs * 1_000_000);
    if (!done.isOpen()) {
      opened.recorder.faults.costly =
          new IllegalStateException("the native door's last calls were not read in time");
    }
    return seen;
  }

  private boolean step() {
    if (ending) {
      return false;
    }
    try {
      wanted |= LibraryListener.take();
      NativeInterception opened = door != null ? door : prepare();
      if (opened != null && wanted != 0 && !ending) {
        opened.open(wanted);
        wanted = 0;
      }
      LibraryListener.answer();
      if (opened == null) {
        OwnThreads.pause(DELAY_PAUSE_NS);
      } else {
        opened.read();
      }
      return true;
    } catch (RuntimeException | Error fault) {
      blame(fault);
      throw fault;
    }
  }

  /** Null while the recording's delay lasts, or if it cannot start. */
  private @Nullable NativeInterception prepare() {
    Pipeline pipeline = recording.pipelineForDoor();
    if (pipeline != null) {
      session = pipeline.session;
      door = pipeline.newNativeDoor();
    }
    return door;
  }

  private boolean finish() {
    try {
      NativeInterception opened = door;
      if (opened != null) {
        opened.close(exiting);
      }
      return false;
    } catch (RuntimeException | Error fault) {
      blame(fault);
      throw fault;
    } finally {
      LibraryListener.answer();
    }
  }

  private void blame(Throwable fault) {
    Session opened = session;
    if (opened != null) {
      opened.recorder.faults.costly = fault;
    }
  }
}
