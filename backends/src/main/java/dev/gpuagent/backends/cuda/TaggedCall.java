package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.Operation;
import java.util.ArrayList;
import java.util.List;

/** A Java call under the external id that its CUDA calls carry. */
final class TaggedCall {
  final long id;
  final HostCall call;

  /** Publishes the end of {@link #call}, which the collector has from its start. */
  volatile boolean returned;

  // The rest is the collector's own.
  List<Operation> operations = List.of();
  boolean sawWork;
  boolean reported;
  long waitedNs;

  TaggedCall(long id, HostCall call) {
    this.id = id;
    this.call = call;
  }

  /** Whether the call is sure to cause device work, unless a stream is being captured. */
  boolean promisesWork() {
    return call.error == null
        && (call.kind == CallKind.LAUNCH
            || call.kind == CallKind.COPY
            || call.kind == CallKind.FILL);
  }

  void add(Operation operation) {
    if (operations.isEmpty()) {
      operations = new ArrayList<>(1);
    }
    operations.add(operation);
  }

  List<Operation> takeOperations() {
    List<Operation> taken = operations;
    operations = List.of();
    return taken;
  }
}
