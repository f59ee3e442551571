package dev.gpuagent.it.programs.binding;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The little of OpenCL that most test programs need, so that one program tests every binding. */
public interface OpenCl {
  /** The result of "blend" depends on the order of its launches. */
  String SOURCE =
      """
      kernel void blend(global int *data, int n) { data[get_global_id(0)] = data[get_global_id(0)] * 31u + n; }
      kernel void add(global int *data, int n) { data[get_global_id(0)] += n; }
      kernel void look(global const volatile int *data, int n) { for (int i = 0; i < n; i++) data[get_global_id(0) * n + i]; }
      kernel void spin(global int *data, int n) {
        uint x = data[get_global_id(0)];
        for (int i = 0; i < n; i++) x = x * x + i;
        data[get_global_id(0)] = x;
      }
      """;

  long OUT_OF_ORDER = 1;
  long PROFILING = 2;

  static OpenCl open() {
    return switch (System.getProperty("binding", "jocl")) {
      case "lwjgl" -> new Lwjgl();
      case "jna" -> new Jna();
      default -> new Jocl();
    };
  }

  Object queue(long properties);

  /** Null makes it with no list at all. */
  Object queueFromList(long[] keysAndValues);

  void compile();

  Object kernel(String name, Object buffer, int n);

  void bind(Object kernel, Object buffer, int n);

  /** Filled with zeros. */
  Object buffer(int ints);

  /** From the buffer's start. */
  Object subBuffer(Object buffer, int ints);

  /** Gives the status. */
  int launch(Object queue, Object kernel, long items);

  void launchInGroups(Object queue, Object kernel, long items, long groupSize);

  /** Gives the launch's event. It waits for {@code after}, unless that is null. */
  Object launchAfter(Object queue, Object kernel, Object after);

  void write(Object queue, Object buffer, ByteBuffer host, boolean blocking);

  void read(Object queue, Object buffer, ByteBuffer host, boolean blocking);

  void barrier(Object queue);

  void finish(Object queue);

  Object userEvent();

  void complete(Object userEvent, int status);

  /** The status and the words of the answer. */
  String queueInfo(Object queue, int name);

  boolean isOn(Object event, Object queue);

  /** The status of asking for its start time. */
  int askForTime(Object event);

  void releaseQueue(Object queue);

  void releaseKernel(Object kernel);

  void releaseBuffer(Object buffer);

  void releaseEvent(Object event);

  static ByteBuffer host(int ints) {
    return ByteBuffer.allocateDirect(4 * ints).order(ByteOrder.nativeOrder());
  }

  default int first(Object queue, Object buffer) {
    ByteBuffer host = host(1);
    read(queue, buffer, host, true);
    return host.getInt(0);
  }
}
