package dev.gpuagent.backends;

import dev.gpuagent.backends.sensors.NvmlDriver;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.OutOfMemory.Share;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Symbols;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds out who has the memory when a call fails for want of it. The caller waits until that is
 * told, as its program may die next.
 */
public final class MemoryFailures {
  private static final long PATIENCE_MS = 3000;

  private final Recorder recorder;
  private final Listener listener;
  private final Episodes episodes = new Episodes();

  /** Hears of a failure that the recorder has been given. */
  public interface Listener {
    /** It is {@code news} unless the user has just been told of several others. */
    void failed(OutOfMemory failure, boolean news);
  }

  public MemoryFailures(Recorder recorder, Listener listener) {
    this.recorder = recorder;
    this.listener = listener;
  }

  /** Takes a call whose record has its error. The size is 0 where it is not known. */
  public void add(GpuCall call, Device device, MemoryKind kind, long askedBytes) {
    FlatRecord record = call.record.copy();
    Episodes.Turn turn = episodes.turnOf(recorder.symbols.paths.siteOf(record.path), record.endNs);
    if (turn != Episodes.Turn.REPEAT && call instanceof Invocation) {
      call.session().catchUp();
    }
    Runnable telling =
        () -> {
          try {
            OutOfMemory failure = describe(record, device, kind.total(), askedBytes);
            recorder.memory.flush();
            recorder.offer(failure);
            listener.failed(failure, turn == Episodes.Turn.NEWS);
          } catch (RuntimeException | Error fault) {
            recorder.faults.costly = fault;
          }
        };
    // A repeat waits here too, as its thread may be the one that ends the JVM.
    synchronized (this) {
      if (turn != Episodes.Turn.REPEAT) {
        OwnThreads.runBriefly(
            "gpuagent-memory", () -> LibraryListener.unheld(telling), PATIENCE_MS);
      }
    }
  }

  private OutOfMemory describe(FlatRecord call, Device device, MemoryKind kind, long askedBytes) {
    Symbols symbols = recorder.symbols;
    List<Share> all = recorder.memory.shares(device, call.endNs);
    MemoryKind outer = kind == MemoryKind.PINNED ? kind : MemoryKind.DEVICE;
    List<Share> own = all.stream().filter(share -> share.kind() == outer).toList();
    List<Share> pooled =
        all.stream()
            .filter(share -> share.kind() == MemoryKind.POOLED && outer != MemoryKind.PINNED)
            .toList();
    return new OutOfMemory(
        call.endNs,
        recorder.memory.launches(),
        symbols.paths.get(call.path),
        recorder.sink.instances.rangeOf(call),
        device,
        outer,
        symbols.names.get(call.call),
        symbols.names.get(call.error),
        askedBytes,
        own.stream().map(Share::buffers).reduce(Buffers.NONE, Buffers::plus),
        Stream.of(own, pooled)
            .flatMap(some -> OutOfMemory.fewer(some, symbols.paths.rules).stream())
            .toList(),
        outer == MemoryKind.DEVICE ? new NvmlDriver().memoryOf(device) : null);
  }
}
