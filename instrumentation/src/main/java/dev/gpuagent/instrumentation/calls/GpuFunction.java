package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.CallKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one description of a GPU API's function: the kind of its calls, what their records need of
 * them, and how that is read. Bytecode interception runs it around a call, as a {@link Handler}.
 * Native interception has a hook copy the inputs, and runs it afterwards.
 */
public abstract class GpuFunction implements Handler, Handler.Exit {
  /** Null if its calls only keep the agent up to date, and get no record. */
  public final @Nullable CallKind kind;

  public final List<Input> inputs;

  protected GpuFunction(@Nullable CallKind kind, List<Input> inputs) {
    this.kind = kind;
    this.inputs = inputs;
  }

  /** Up to four numbers, which tell the API's own C what must happen during a call. */
  public abstract int[] hookDetails();

  /** Completes the record of a call that a hook has seen. */
  public abstract void replay(GpuCall call, int status);

  /** Follows that. The handle is the hook's for the call's work, or 0. */
  public void post(GpuCall call, long handle) {
    call.post();
  }

  /** Whether its alike calls mean the same in any order, so that a hook may add them up. */
  public final boolean mayRepeat() {
    return kind != null && kind != CallKind.ALLOCATE && kind != CallKind.RELEASE;
  }

  @Override
  public boolean wantsStack(Invocation call) {
    return kind != null;
  }

  @Override
  public boolean hidesFromHooks(boolean recorded) {
    return true;
  }
}
