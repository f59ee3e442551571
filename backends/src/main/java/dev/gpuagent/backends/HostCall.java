package dev.gpuagent.backends;

import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.Caller;
import dev.gpuagent.trace.model.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call under way. The calling thread fills it in, and then hands it to the collector. */
public final class HostCall {
  public final Caller caller;
  public final String name;
  public final CallKind kind;
  public long startNs;
  public long endNs;
  public @Nullable String error;
  public List<Attribute> attributes = List.of();

  public HostCall(Caller caller, String name, CallKind kind) {
    this.caller = caller;
    this.name = name;
    this.kind = kind;
  }

  public Call with(List<Operation> operations) {
    return new Call(caller, name, kind, startNs, endNs, error, attributes, operations, false);
  }

  /** More operations of a call that is reported apart from them, and may still be running. */
  public Call sequel(List<Operation> operations) {
    return new Call(caller, name, kind, startNs, startNs, null, List.of(), operations, true);
  }
}
