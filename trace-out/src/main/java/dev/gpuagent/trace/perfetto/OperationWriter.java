package dev.gpuagent.trace.perfetto;

import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.DeviceQueue;
import dev.gpuagent.trace.model.Dim3;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.Timing;
import dev.gpuagent.trace.model.Work;
import dev.gpuagent.trace.perfetto.Proto.Stage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes a device operation as one of Perfetto's render stage events. */
final class OperationWriter {
  private final SequenceWriter sequence;
  private final InternWriter interned;
  private final int pid;
  private final MessageOut stage = new MessageOut();
  private final MessageOut launch = new MessageOut();
  private final MessageOut inner = new MessageOut();

  OperationWriter(SequenceWriter sequence, int pid) {
    this.sequence = sequence;
    this.interned = sequence.interned;
    this.pid = pid;
  }

  void write(Operation operation, long eventId) throws IOException {
    Work work = operation.work();
    DeviceQueue queue = operation.queue();
    stage
        .number(Stage.DURATION, operation.durationNs())
        .number(Stage.EVENT_ID, eventId)
        .number(Stage.CONTEXT, interned.context(queue.api(), pid))
        .number(Stage.GPU_ID, queue.device().id())
        .number(Stage.QUEUE, interned.specification(queue.name(), null))
        .number(Stage.STAGE, interned.specification(work.name(), work.kind()));
    dimensions(Stage.LAUNCH_GRID, work.grid());
    dimensions(Stage.LAUNCH_BLOCK, work.block());
    if (work.bytes() != 0) {
      argument(Attribute.of(Attribute.BYTES, work.bytes()));
    }
    if (operation.timing() != Timing.DEVICE) {
      argument(Attribute.of(Names.TIMING, operation.timing().label()));
    }
    for (Attribute attribute : operation.attributes()) {
      argument(attribute);
    }
    sequence.write(
        operation.startNs(), Proto.Packet.RENDER_STAGE, stage.message(Stage.LAUNCH, launch));
  }

  private void dimensions(int field, @Nullable Dim3 size) throws IOException {
    if (size != null) {
      launch.message(
          field,
          inner.number(Stage.X, size.x()).number(Stage.Y, size.y()).number(Stage.Z, size.z()));
    }
  }

  private void argument(Attribute attribute) throws IOException {
    inner.number(Stage.ARG_NAME, interned.argNames.id(attribute.name()));
    if (attribute.text() == null) {
      inner.number(Stage.ARG_INT, attribute.number());
    } else {
      inner.number(Stage.ARG_STRING, interned.values.id(attribute.text()));
    }
    launch.message(Stage.LAUNCH_ARGS, inner);
  }
}
