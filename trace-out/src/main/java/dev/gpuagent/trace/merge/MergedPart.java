package dev.gpuagent.trace.merge;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.DeviceKey;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Events;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Moves one part's events to the common clock and to its host's device ids, and writes them. */
final class MergedPart implements PartSink {
  private final ProcessInfo process;
  private final Host host;
  private final long shiftNs;
  private final TraceWriter writer;
  private final Chunking chunking;
  private final PartSink listener;
  private final List<Device> byRecordedId = new ArrayList<>();
  private int announced;

  MergedPart(
      ProcessInfo process,
      Host host,
      long shiftNs,
      TraceWriter writer,
      Chunking chunking,
      PartSink listener) {
    this.process = process;
    this.host = host;
    this.shiftNs = shiftNs;
    this.writer = writer;
    this.chunking = chunking;
    this.listener = listener;
  }

  @Override
  public void accept(Event event) {
    if (event instanceof DeviceFound found) {
      byRecordedId.add(host.device(DeviceKey.of(process, found.device()), found.device()));
      // An id is a position in a list, so the host's other devices are announced too.
      while (announced < host.devices().size()) {
        write(new DeviceFound(host.devices().get(announced++)));
      }
    } else if (event instanceof SensorSample sample) {
      SensorSample moved = sample.on(move(sample.device()), shiftNs);
      if (host.sensor(moved.device()).admits(this, moved)) {
        write(moved);
      }
    } else if (event instanceof SensorInfo info) {
      SensorInfo moved = info.on(move(info.device()), shiftNs);
      // Kept even when refused: this part may speak for the sensor later.
      host.sensor(moved.device()).admits(this, moved);
      write(moved);
    } else {
      write(move(event));
    }
  }

  @Override
  public void end(boolean complete) {
    host.leave(this);
    listener.end(complete);
    try {
      writer.end(complete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    chunking.partEnded();
  }

  private void write(Event event) {
    listener.accept(event);
    try {
      chunking.eventComes(Events.timeOf(event, Long.MIN_VALUE));
      writer.write(event);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Event move(Event event) {
    if (event instanceof Call call) {
      return new Call(
          call.caller(),
          call.name(),
          call.kind(),
          call.startNs() + shiftNs,
          call.endNs() + shiftNs,
          call.error(),
          call.attributes(),
          call.operations().stream().map(this::move).toList(),
          call.sequel());
    } else if (event instanceof UnattributedWork work) {
      return new UnattributedWork(move(work.operation()));
    } else if (event instanceof MemoryLevel level) {
      return new MemoryLevel(move(level.device()), level.timeNs() + shiftNs, level.bytes());
    } else if (event instanceof RangeSpan range) {
      return new RangeSpan(
          range.thread(), range.name(), range.startNs() + shiftNs, range.endNs() + shiftNs);
    } else if (event instanceof GcPause pause) {
      return new GcPause(pause.collector(), pause.startNs() + shiftNs, pause.endNs() + shiftNs);
    } else if (event instanceof Loss loss) {
      return new Loss(
          loss.timeNs() + shiftNs, loss.kind(), loss.reason(), loss.count(), loss.place());
    } else if (event instanceof TimelineGap hole) {
      return new TimelineGap(hole.startNs() + shiftNs, hole.endNs() + shiftNs, hole.operations());
    } else if (event instanceof OperationTotals totals) {
      return new OperationTotals(
          totals.key().on(move(totals.key().device())),
          totals.thread(),
          totals.bytes(),
          totals.durations(),
          totals.delays(),
          move(totals.busy()),
          totals.energy());
    } else if (event instanceof StoredEnergy energy) {
      return energy.on(move(energy.device()), shiftNs);
    } else if (event instanceof DeviceBusy busy) {
      return new DeviceBusy(move(busy.device()), move(busy.stretches()));
    } else if (event instanceof StackSample sample) {
      return new StackSample(
          sample.thread(),
          sample.timeNs() + shiftNs,
          sample.weightNs(),
          sample.state(),
          sample.path());
    } else if (event instanceof RangeInstance instance) {
      return instance.shifted(shiftNs);
    } else if (event instanceof InstanceTotals totals) {
      return totals.shifted(shiftNs);
    } else if (event instanceof CallTotals) {
      return event;
    }
    throw new IllegalArgumentException("cannot merge " + event);
  }

  private Operation move(Operation operation) {
    DeviceQueue queue = operation.queue();
    return new Operation(
        new DeviceQueue(move(queue.device()), queue.api(), queue.name()),
        operation.work(),
        operation.startNs() + shiftNs,
        operation.durationNs(),
        operation.timing(),
        operation.attributes());
  }

  private List<Stretch> move(List<Stretch> stretches) {
    return stretches.stream().map(stretch -> stretch.shifted(shiftNs)).toList();
  }

  private Device move(Device device) {
    return byRecordedId.get(device.id());
  }
}
