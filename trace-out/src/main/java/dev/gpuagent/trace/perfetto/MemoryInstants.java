package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.trace.perfetto.SequenceWriter.Draft;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Held memory and failed allocations as instants, in both directions. */
final class MemoryInstants {
  static final String HOLDING = "holding";
  static final String OUT_OF_MEMORY = "out_of_memory";

  private MemoryInstants() {}

  /** It may be weeks old, so it is written at a time of this part's, with its age. */
  static void write(Holding held, SequenceWriter sequence, long timeNs) {
    Holder holder = held.holder();
    Draft instant = sequence.instant(HOLDING, holder.scope().label()).from(holder.path());
    instant.on(holder.device()).with("kind", holder.kind().label()).with("range", holder.range());
    instant.with("age_ns", timeNs - held.timeNs()).with("launches", held.launches());
    instant.with("peak_bytes", held.peakBytes()).with("peak_age_ns", timeNs - held.peakNs());
    instant.with("least_bytes", held.leastBytes());
    write("live", held.live(), instant);
    if (holder.scope() == Holder.Scope.STACK) {
      write("at_peak", held.atPeak(), instant);
      write("collected", held.collected(), instant);
    }
    instant.write(timeNs);
  }

  static Holding holding(String name, long timeNs, CallPath path, Device gpu, Attributes notes) {
    Holder.Scope scope = Names.parse(name, Holder.Scope.ALL);
    return new Holding(
        new Holder(scope, gpu, kind("kind", notes), path, notes.optional("range")),
        timeNs - notes.number("age_ns"),
        notes.number("launches"),
        buffers("live", notes),
        notes.number("least_bytes"),
        notes.number("peak_bytes"),
        timeNs - notes.number("peak_age_ns"),
        buffers("at_peak", notes),
        buffers("collected", notes));
  }

  static void write(OutOfMemory failure, SequenceWriter sequence) {
    Draft instant = sequence.instant(OUT_OF_MEMORY, failure.call()).from(failure.path());
    instant.on(failure.device()).with("kind", failure.kind().label());
    instant.with("range", failure.range()).with("error", failure.error());
    instant.with("bytes", failure.askedBytes()).with("launches", failure.launches());
    write("held", failure.held(), instant);
    OutOfMemory.InUse usage = failure.usage();
    if (usage != null) {
      instant.with("used_bytes", usage.usedBytes());
      if (usage.ownBytes() != null) {
        instant.with("own_bytes", usage.ownBytes());
      }
    }
    for (int i = 0; i < failure.shares().size(); i++) {
      OutOfMemory.Share share = failure.shares().get(i);
      String holder = "holder" + i;
      if (!share.path().frames().isEmpty()) {
        InternWriter.Stack stack = sequence.interned.stack(share.path());
        instant.with(holder + "_site", stack.site()).with(holder + "_stack", stack.id());
      }
      instant.with(holder + "_kind", share.kind().label());
      instant.with(holder + "_age_ns", share.ageNs());
      write(holder, share.buffers(), instant);
    }
    instant.write(failure.timeNs());
  }

  static OutOfMemory failure(
      String call, long timeNs, CallPath path, Device gpu, Attributes notes, InternReader interned)
      throws IOException {
    List<OutOfMemory.Share> shares = new ArrayList<>();
    for (String holder; notes.has((holder = "holder" + shares.size()) + "_kind"); ) {
      shares.add(
          new OutOfMemory.Share(
              notes.has(holder + "_stack")
                  ? interned.get(notes.number(holder + "_stack"), CallPath.class)
                  : CallPath.NONE,
              kind(holder + "_kind", notes),
              buffers(holder, notes),
              notes.number(holder + "_age_ns")));
    }
    Long ownBytes = notes.has("own_bytes") ? notes.number("own_bytes") : null;
    return new OutOfMemory(
        timeNs,
        notes.number("launches"),
        path,
        notes.optional("range"),
        gpu,
        kind("kind", notes),
        call,
        notes.text("error"),
        notes.number("bytes"),
        buffers("held", notes),
        shares,
        notes.has("used_bytes")
            ? new OutOfMemory.InUse(notes.number("used_bytes"), ownBytes)
            : null);
  }

  private static void write(String name, Buffers buffers, Draft instant) {
    instant.with(name + "_count", buffers.count()).with(name + "_bytes", buffers.bytes());
  }

  private static Buffers buffers(String name, Attributes notes) {
    return new Buffers(notes.number(name + "_count"), notes.number(name + "_bytes"));
  }

  private static MemoryKind kind(String name, Attributes notes) {
    return notes.constant(name, MemoryKind.DEVICE);
  }
}
