package dev.gpuagent.backends.opencl;

import com.sun.jna.NativeLibrary;
import dev.gpuagent.backends.Devices;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.MemoryFailures;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.NativeMemory;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.util.Map;
import java.util.stream.LongStream;

/** A context on the machine's first OpenCL device, and a recorder without a thread. */
final class Pocl implements Log {
  final Recorder recorder =
      new Recorder(
          new Budget(Budget.MIN_BYTES, NativeMemory::buffer), SiteRules.DEFAULT, false, this);
  final OpenCl openCl =
      new OpenCl(
          new GpuApi.Context(
              0,
              recorder,
              new Devices(recorder, false, this),
              new MemoryFailures(recorder, (failure, news) -> {}),
              Map.of(),
              this));
  final long device;
  final long context;

  private final NativeLibrary library = NativeLibraries.open("libOpenCL.so.1");

  Pocl() {
    long[] found = new long[1];
    Cl.clGetPlatformIDs(1, found, new int[1]);
    Cl.clGetDeviceIDs(found[0], 0xFFFFFFFFL, 1, found, new int[1]);
    device = found[0];
    context = call("clCreateContext", 0L, 1, found, 0L, 0L, 0L);
  }

  long queue(long properties) {
    return Cl.clCreateCommandQueue(context, device, properties, new int[1]);
  }

  long call(String function, Object... arguments) {
    return library.getFunction(function).invokeLong(arguments);
  }

  /** Enqueues a fill as a handler would, behind an event unless that is 0, and gives its event. */
  long fill(long queue, long after) {
    FlatRecord record = new FlatRecord();
    record.kind = OperationKind.FILL;
    record.threadName = recorder.symbols.labels.idOf("main");
    record.call = recorder.symbols.names.idOf("fill");
    record.startNs = System.nanoTime();
    Command command = new Command();
    openCl.begin(command, record, queue, Command.Waits.BY_LIST);
    long[] waits = LongStream.of(after, command.entryEvent()).filter(event -> event != 0).toArray();
    long[] event = new long[1];
    long buffer = Cl.clCreateBuffer(context, 1, 1 << 16, 0, new int[1]);
    Cl.clEnqueueFillBuffer(
        command.target(),
        buffer,
        new int[1],
        4,
        0,
        1 << 16,
        waits.length,
        waits.length == 0 ? null : waits,
        event);
    command.enqueued(event[0], false);
    record.endNs = System.nanoTime();
    openCl.post(command, record);
    return event[0];
  }

  @Override
  public void warn(String message) {
    throw new AssertionError(message);
  }

  @Override
  public void detail(String message) {}
}
