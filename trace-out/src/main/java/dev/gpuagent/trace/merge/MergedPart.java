package dev.gpuagent.trace.merge;

import dev.gpuagent.trace.analysis.PartAnalysis;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.DeviceKey;
import dev.gpuagent.trace.model.DeviceQueue;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.Events;
import dev.gpuagent.trace.model.GcPause;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.MemoryLevel;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.RangeSpan;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.model.UnattributedWork;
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
  private final PartAnalysis analysis;
  private final List<Device> byRecordedId = new ArrayList<>();
  private int announced;

  MergedPart(
      ProcessInfo process,
      Host host,
      long shiftNs,
      TraceWriter writer,
      Chunking chunking,
      PartAnalysis analysis) {
    this.process = process;
    this.host = host;
    this.shiftNs = shiftNs;
    this.writer = writer;
    this.chunking = chunking;
    this.analysis = analysis;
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
      SensorSample moved =
          new SensorSample(
              move(sample.device()), sample.timeNs() + shiftNs, sample.quantity(), sample.value());
      if (host.sensor(moved.device()).admits(this, moved)) {
        write(moved);
      }
    } else if (event instanceof SensorInfo info) {
      SensorInfo moved =
          new SensorInfo(
              move(info.device()),
              info.timeNs() + shiftNs,
              info.instantWindowNs(),
              info.averageWindowNs(),
              info.absentBecause());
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
    analysis.end(complete);
    try {
      writer.end(analysis.charges(), complete);
      chunking.partEnded();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(Event event) {
    analysis.accept(event);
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
      return new Loss(loss.timeNs() + shiftNs, loss.kind(), loss.reason(), loss.count());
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

  private Device move(Device device) {
    return byRecordedId.get(device.id());
  }
}
