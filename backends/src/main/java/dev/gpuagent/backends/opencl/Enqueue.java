package dev.gpuagent.backends.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.NativeInterception;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A call that enqueues one command or command buffer, which is then timed by its event. */
final class Enqueue extends ClFunction {
  static final String JOCL_QUEUE = "org.jocl.cl_command_queue";
  private static final String JOCL_EVENT = "org.jocl.cl_event";

  // The words that a hook tells of its struct route.
  private static final int QUEUE = 0;
  private static final int DEVICE = 1;
  private static final int PROPERTIES = 2;
  private static final int CAN_BE_TIMED = 3;
  private static final int GATE = 4;
  private static final int REJOINED = 5;

  // A command buffer's run adds the event at which its span starts, and others to hold.
  private static final int OPENING = 6;
  private static final int LAST_HELD = 9;

  /** The kernels of a command buffer, as cl_command_buffers.c lists them. */
  private static final Input CONTENTS = new Input(0, 0x12A8, 0, 0) {};

  private final Extent extent;
  private final @Nullable Input blocking;
  private final int eventAt;
  private final Exit rejoin = this::rejoin;
  private @Nullable Kernel work;

  Enqueue(Entry entry, CallKind kind, Extent extent) {
    this(entry, kind, extent, null);
  }

  Enqueue(Entry entry, CallKind kind, Extent extent, @Nullable Input blocking, Input... effects) {
    super(
        entry,
        kind,
        roleOf(kind),
        returnsMapping(entry) ? Returns.HANDLE_AND_STATUS : Returns.STATUS,
        inputsOf(extent, blocking, effects));
    this.extent = extent;
    this.blocking = blocking;
    eventAt = entry.arity() - (returnsMapping(entry) ? 2 : 1);
  }

  @Override
  public boolean causesWork() {
    return true;
  }

  @Override
  void prepare(Invocation call, OpenCl openCl) {
    Arguments arguments = call.arguments();
    Command command = commandOf(call);
    Command.Waits waits =
        arguments.isCountedList(eventAt - 2) ? Command.Waits.BY_LIST : Command.Waits.NOT;
    if (!openCl.begin(command, call.record, call.read(FIRST), waits)) {
      return;
    }
    if (command.entryEvent() != 0) {
      arguments.append(eventAt - 2, command.entryEvent(), JOCL_EVENT);
      arguments.setHandle(0, command.target(), JOCL_QUEUE);
    }
    boolean suppliesEvent = command.wantsEvent() && arguments.isNull(eventAt);
    if (suppliesEvent) {
      // JOCL overwrites the object with each use, and keeps that of a transfer until it is done.
      arguments.supplyHandle(eventAt, JOCL_EVENT, kind == CallKind.LAUNCH);
    }
    call.carried = suppliesEvent;
    call.restore = rejoin;
  }

  @Override
  void before(GpuCall call, OpenCl openCl) {
    call.record.blocking = blocking != null && call.read(blocking) != 0;
  }

  @Override
  void after(GpuCall call, OpenCl openCl) {
    if (kind == CallKind.LIBRARY || (kind == CallKind.LAUNCH && !extent.isKernel())) {
      openCl.hasUnseenArguments = true;
    }
    if (extent.isKernel()) {
      openCl.kernels.launched(call);
    } else if (role == Role.RUN_COMMANDS) {
      String held = Native.toString(call.bytes(CONTENTS), UTF_8);
      call.launches(Kernel.named((held.isEmpty() ? "" : held + " in a ") + Work.COMMAND_BUFFER));
    } else {
      call.launches(work());
    }
    extent.describe(call);
  }

  @Override
  public @Nullable Object exit(Invocation call, @Nullable Object result) {
    if (call.restore == null) {
      // The first argument was no queue.
      return super.exit(call, result);
    }
    conclude(call, statusOf(call, result));
    openCl(call).post(commandOf(call), call.record);
    return result;
  }

  @Override
  public void replay(GpuCall call, int status) {
    if (told(call, DEVICE) != 0) {
      openCl(call)
          .place(call.record, told(call, QUEUE), told(call, DEVICE), told(call, PROPERTIES));
    }
    super.replay(call, status);
  }

  /** It takes the hook's events over. */
  @Override
  public void post(GpuCall call, long event) {
    HeldEvents.add(told(call, GATE));
    HeldEvents.add(told(call, REJOINED));
    if (role == Role.RUN_COMMANDS) {
      call.record.marker = event == 0 ? 0 : told(call, OPENING);
      for (int word = event == 0 ? OPENING : OPENING + 1; word <= LAST_HELD; word++) {
        HeldEvents.add(told(call, word));
      }
    }
    if (told(call, GATE) != 0 && event != 0 && told(call, REJOINED) == 0) {
      call.session().recorder.faults.costly = new IllegalStateException(ShadowQueue.NOT_REJOINED);
    }
    if (event != 0) {
      openCl(call).post(call.record, event);
      return;
    } else if (call.record.error == 0 && told(call, DEVICE) != 0) {
      call.record.untimedBecause =
          call.nameId(told(call, CAN_BE_TIMED) != 0 ? NativeInterception.HELD_UP : Command.REFUSED);
    }
    call.post();
  }

  static Command commandOf(Invocation call) {
    return call.scratch(Command.class, Command::new);
  }

  private @Nullable Object rejoin(Invocation call, @Nullable Object result) {
    boolean done = !(result instanceof Throwable) && statusOf(call, result) == 0;
    commandOf(call)
        .enqueued(done ? call.arguments().output(eventAt) : 0, Boolean.TRUE.equals(call.carried));
    return result;
  }

  /** ReadBufferRect becomes "read buffer rect". A program uses few of these functions. */
  private Kernel work() {
    Kernel known = work;
    if (known == null) {
      String words =
          entry
              .name()
              .substring("clEnqueue".length())
              .replaceAll("(?<=[a-z])(?=[A-Z])|(?<=SVM|GL)", " ");
      known = Kernel.named(words.toLowerCase(Locale.ROOT));
      work = known;
    }
    return known;
  }

  private static List<Input> inputsOf(Extent extent, @Nullable Input blocking, Input... effects) {
    List<Input> inputs = new ArrayList<>(extent.inputs());
    if (blocking != null) {
      inputs.add(blocking);
    }
    Collections.addAll(inputs, effects);
    return inputs;
  }

  private static long told(GpuCall call, int word) {
    return call.read(Input.FROM_HOOK, word);
  }

  private static Role roleOf(CallKind kind) {
    return switch (kind) {
      case COPY -> Role.TRANSFER;
      case LIBRARY -> Role.RUN_COMMANDS;
      default -> Role.ENQUEUE;
    };
  }

  private static boolean returnsMapping(Entry entry) {
    return entry.name().startsWith("clEnqueueMap");
  }
}
