package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** RecordSink what the {@link Join} has put together. */
final class JoinedWork implements Join.Results {
  static final String YIELDED = "another CUPTI client got the records";

  private final RecordSink sink;
  private final FlatRecord unattributed = new FlatRecord();

  /**
   * Whether CUPTI's records have been lost, so that a launch without work may well have had some.
   */
  boolean recordsWereLost;

  /** Whether the last flush forced out work that was still queued, which has no times yet. */
  boolean flushedUnfinished;

  /** Whether another client has taken CUPTI over. */
  boolean yielded;

  JoinedWork(RecordSink sink) {
    this.sink = sink;
    unattributed.form = FlatRecord.Form.UNATTRIBUTED;
  }

  @Override
  public void call(FlatRecord call, List<Operation> operations, boolean lacksWork) {
    // An operation's bytes and sizes would replace those of such a call, and its note.
    boolean apart = operations.isEmpty() || call.note != 0 || call.bytes != 0;
    if (call.blocking && !operations.isEmpty()) {
      call.blocking = operations.stream().anyMatch(one -> one.work().name().contains("host"));
    }
    if (!apart) {
      sink.symbols.setOperation(call, operations.get(0));
    }
    sink.add(call);
    if (operations.size() > (apart ? 0 : 1)) {
      sequel(call, operations.subList(apart ? 0 : 1, operations.size()));
    }
    if (yielded && operations.isEmpty() && (lacksWork || call.callKind == CallKind.LIBRARY)) {
      loseToOtherClient(sink, call);
    } else if (lacksWork && recordsWereLost) {
      sink.lose(
          Loss.Kind.UNRECORDED,
          "calls whose work is dropped or unattributed, as its records were lost",
          1,
          call);
    }
  }

  static void loseToOtherClient(RecordSink sink, FlatRecord call) {
    if (call.error == 0 && call.kind != OperationKind.OTHER) {
      sink.announced++;
      sink.lose(Loss.Kind.UNTIMED, YIELDED, 1, call);
    }
  }

  @Override
  public void sequel(FlatRecord call, List<Operation> operations) {
    FlatRecord sequel = call.copy();
    sequel.form = FlatRecord.Form.SEQUEL;
    sequel.endNs = call.startNs;
    sequel.note = 0;
    for (Operation operation : operations) {
      sink.symbols.setOperation(sequel, operation);
      sink.add(sequel);
    }
  }

  @Override
  public void unattributed(Operation operation) {
    sink.symbols.setOperation(unattributed, operation);
    unattributed.startNs = operation.startNs();
    unattributed.endNs = operation.startNs();
    sink.add(unattributed);
  }

  @Override
  public void untimed(@Nullable FlatRecord call, Activity.Run run) {
    FlatRecord place = call == null ? null : call.copy();
    if (place != null) {
      place.kind = run.work().kind();
      place.name = sink.symbols.names.idOf(run.work().name());
    }
    boolean unfinished = run.end() == 0 && (run.start() != 0 || flushedUnfinished);
    sink.lose(
        Loss.Kind.UNTIMED,
        unfinished ? DeviceTimer.UNFINISHED : "CUPTI gave no timestamps",
        1,
        place);
  }
}
