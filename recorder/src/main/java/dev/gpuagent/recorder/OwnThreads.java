package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes threads that keep nothing of the program's thread that happened to cause them. */
public final class OwnThreads {
  /**
   * Each task reports its own faults. What is left is a heap too full for that, and the program's
   * default handler, which may well end the JVM, must not hear of it from us.
   */
  @SuppressWarnings("UnnecessaryLambda") // Its class must load while the jar can be read.
  private static final Thread.UncaughtExceptionHandler SILENT = (ended, fault) -> {};

  private OwnThreads() {}

  public static Thread create(String name, Runnable task) {
    Thread thread = detached(() -> new Thread(rootGroup(), task, name, 0, false));
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(SILENT);
    return thread;
  }

  /**
   * Runs a task that may never come back on a thread of its own, and waits for it so long at most.
   * It needs no permission, and keeps an interrupt for later.
   */
  public static Thread runBriefly(String name, Runnable task, long milliseconds) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(SILENT);
    thread.start();
    boolean interrupted = false;
    for (long endNs = System.nanoTime() + milliseconds * 1_000_000;
        thread.isAlive() && endNs - System.nanoTime() > 0; ) {
      try {
        TimeUnit.NANOSECONDS.timedJoin(thread, endNs - System.nanoTime());
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return thread;
  }

  /**
   * Runs code that may make threads. A new thread holds the context class loader and, before Java
   * 24, every class loader on the stack, which would keep a plugin from ever being unloaded.
   */
  public static <T> T detached(Supplier<T> action) {
    return privileged(
        () -> {
          ClassLoader context = Thread.currentThread().getContextClassLoader();
          boolean replaced = setContextLoader(OwnThreads.class.getClassLoader());
          try {
            return action.get();
          } finally {
            if (replaced) {
              setContextLoader(context);
            }
          }
        });
  }

  /** Runs code with the permissions of the agent's jar, whatever those of its callers. */
  @SuppressWarnings("removal")
  public static <T extends @Nullable Object> T privileged(Supplier<T> action) {
    return AccessController.doPrivileged((PrivilegedAction<T>) action::get);
  }

  /** The JDK's own threads, such as a Cleaner's, refuse. They have no plugin's loader. */
  private static boolean setContextLoader(@Nullable ClassLoader loader) {
    try {
      Thread.currentThread().setContextClassLoader(loader);
      return true;
    } catch (SecurityException refused) {
      return false;
    }
  }

  /** Parks one of our threads. A program that interrupts every thread must not make it spin. */
  public static void pause(long nanoseconds) {
    Thread.interrupted();
    LockSupport.parkNanos(nanoseconds);
  }

  /** Some launchers wait for, or interrupt, every thread of the program's group. */
  private static ThreadGroup rootGroup() {
    ThreadGroup group = requireNonNull(Thread.currentThread().getThreadGroup());
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
