package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.GpuFunction;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.Repeat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An OpenCL function. As it is, it describes one that has no command to time. */
@SuppressWarnings("EnumOrdinal") // They are the numbers of cl.h and cl_calls.c.
class ClFunction extends GpuFunction {
  static final Input FIRST = Input.number(0);
  static final Input UPLOADED_TO = Input.number(1);

  private static final Exit ARGUMENT_SET =
      (call, result) -> {
        if (Objects.equals(result, Cl.SUCCESS)) {
          openCl(call).kernels.argumentWasSet(call.arguments());
        }
        return result;
      };

  final Entry entry;
  final Role role;
  private final Returns returns;
  private final boolean enqueues;

  /** The slot is its position in cl_icd_dispatch of CL/cl_icd.h. */
  record Entry(String name, int slot, int arity) {
    static final int NO_SLOT = -1;

    /** One that a program gets as a pointer. */
    static Entry extension(String name, int arity) {
      return new Entry(name, NO_SLOT, arity);
    }
  }

  /**
   * What must happen during a call. {@link #prepare} does it in Java, and cl_calls.c for a hook.
   */
  enum Role {
    RECORD,
    ENQUEUE,
    /** An enqueue whose event must be held until it is over. */
    TRANSFER,
    WAIT_FOR_EVENTS,
    FINISH,
    CREATE_QUEUE_FROM_MASK,
    CREATE_QUEUE_FROM_LIST,
    RETAIN_QUEUE,
    RELEASE_QUEUE,
    QUEUE_INFO,
    EVENT_INFO,
    EVENT_TIMES,
    FIND_EXTENSION,
    // Those of command buffers, which only the C follows.
    CREATE_COMMANDS,
    ADD_KERNEL,
    FINALIZE_COMMANDS,
    RETAIN_COMMANDS,
    RELEASE_COMMANDS,
    RUN_COMMANDS,
    /** It is passed on untouched, as the agent's own calls are. */
    FORWARD,
    SET_ARGUMENT,
    RELEASE_KERNEL;

    boolean isOfCommandBuffers() {
      return compareTo(CREATE_COMMANDS) >= 0 && compareTo(RUN_COMMANDS) <= 0;
    }
  }

  enum Returns {
    STATUS,
    /** With its status in the last parameter. */
    HANDLE_AND_STATUS,
    HANDLE,
    NOTHING
  }

  ClFunction(Entry entry, @Nullable CallKind kind, Role role) {
    this(
        entry,
        kind,
        role,
        Returns.STATUS,
        role == Role.RELEASE_QUEUE || role == Role.FINISH ? List.of(FIRST) : List.of());
  }

  ClFunction(Entry entry, @Nullable CallKind kind, Role role, Returns returns, List<Input> inputs) {
    super(kind, inputs);
    this.entry = entry;
    this.role = role;
    this.returns = returns;
    enqueues = entry.name.startsWith("clEnqueue");
  }

  /** Precedes a call that bytecode interception sees, and may change its arguments. */
  void prepare(Invocation call, OpenCl openCl) {
    switch (role) {
      case FINISH -> openCl.queues.finishing(call.read(FIRST));
      case RETAIN_QUEUE -> openCl.queues.retained(call.read(FIRST));
      case RELEASE_QUEUE -> openCl.queues.released(call.read(FIRST));
      case RELEASE_KERNEL -> openCl.kernels.released(call.read(FIRST));
      case QUEUE_INFO, EVENT_INFO, EVENT_TIMES ->
          call.restore = Queries.disguise(role, call.arguments(), openCl.queues);
      default -> {}
    }
  }

  /** Notes what is known before the call. */
  void before(GpuCall call, OpenCl openCl) {}

  /** Follows a call that has worked. The handles of any other may be bad. */
  void after(GpuCall call, OpenCl openCl) {}

  void failed(GpuCall call, OpenCl openCl, int status) {
    if (status == ClErrors.NO_MEMORY && call.record.queue != 0) {
      Device device = call.session().recorder.symbols.devices().get(call.record.device);
      openCl.lackedMemory(call, device, MemoryKind.DEVICE, 0);
    }
  }

  @Override
  public final @Nullable Exit enter(Invocation call) {
    OpenCl openCl = OpenClBackend.of(call).started();
    if (openCl == null) {
      return null;
    } else if (kind != null) {
      call.record(kind);
    }
    prepare(call, openCl);
    if (returns == Returns.HANDLE_AND_STATUS) {
      call.arguments().supplyStatus(entry.arity - 1);
    }
    before(call, openCl);
    return kind != null ? this : role == Role.SET_ARGUMENT ? ARGUMENT_SET : null;
  }

  @Override
  public @Nullable Object exit(Invocation call, @Nullable Object result) {
    conclude(call, statusOf(call, result));
    call.post();
    return result;
  }

  @Override
  public void replay(GpuCall call, int status) {
    if (role == Role.RELEASE_QUEUE) {
      openCl(call).queues.releasedBelow(call.read(FIRST));
    }
    before(call, openCl(call));
    conclude(call, status);
  }

  @Override
  public final int[] hookDetails() {
    return new int[] {role.ordinal(), entry.slot, entry.arity, returns.ordinal()};
  }

  final void conclude(GpuCall call, int status) {
    call.fail(status == 0 ? null : ClErrors.name(status));
    if (status != 0) {
      failed(call, openCl(call), status);
    } else if (call.record.error == 0) {
      after(call, openCl(call));
      Uploads.follow(call, inputs);
      if (call.record.repeat == Repeat.UNCHANGED
          && !openCl(call).seesAllWritesTo(call.read(UPLOADED_TO))) {
        call.record.repeat = Repeat.UNLESS_WRITTEN;
      }
      if (enqueues) {
        OpenClBackend.of(call).unseen.finishes.enqueued(call.record.startNs);
      } else if (role == Role.FINISH) {
        OpenClBackend.of(call).finished(call.read(FIRST), call.record.startNs, call.record.endNs);
      }
    }
  }

  final int statusOf(Invocation call, @Nullable Object result) {
    if (returns == Returns.HANDLE_AND_STATUS) {
      return call.arguments().status(entry.arity - 1);
    }
    return result instanceof Integer status ? status : 0;
  }

  static OpenCl openCl(GpuCall call) {
    return requireNonNull(OpenClBackend.of(call).started());
  }
}
