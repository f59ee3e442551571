package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.Backend;
import dev.gpuagent.backends.Inbox;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.Operation;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Asks which commands have finished. It never waits for one, and sets no callback. */
final class Poller implements Backend {
  /** How often to look past an unfinished command on a queue that runs out of order. */
  private static final long SWEEP_PERIOD_NS = 100_000_000;

  /** Unfinished transfers of earlier recordings: some drivers crash if their events go too soon. */
  private static final Queue<Command> LEFT_OVER = new ConcurrentLinkedQueue<>();

  final Inbox inbox;
  private final Queues queues;
  private final Set<ClQueue> busy = new LinkedHashSet<>();
  private final Map<String, Long> untimed = new LinkedHashMap<>();
  private final EventReader reader = new EventReader();
  private long sweptNs = System.nanoTime();
  private boolean closed;

  Poller(Inbox inbox, Queues queues) {
    this.inbox = inbox;
    this.queues = queues;
  }

  void add(Command command, EventSink sink) {
    if (command.work == null) {
      report(command, List.of(), sink);
    } else if (command.event == 0 || closed) {
      giveUp(command, closed ? UNFINISHED : "the device refuses profiling", sink);
      reportUntimed(sink);
    } else {
      if (command.queue.pending.isEmpty()) {
        busy.add(command.queue);
      }
      command.queue.pending.add(command);
    }
  }

  @Override
  public void poll(EventSink sink, boolean hurry) {
    boolean sweep = hurry || System.nanoTime() - sweptNs > SWEEP_PERIOD_NS;
    for (Iterator<ClQueue> each = busy.iterator(); each.hasNext(); ) {
      ClQueue queue = each.next();
      while (!queue.pending.isEmpty() && tryFinish(queue.pending.element(), sink)) {
        queue.pending.remove();
      }
      if (sweep && !queue.inOrder) {
        queue.pending.removeIf(command -> tryFinish(command, sink));
      }
      if (queue.pending.isEmpty()) {
        each.remove();
      }
    }
    if (sweep) {
      sweptNs = System.nanoTime();
      reportUntimed(sink);
    }
  }

  @Override
  public boolean isSettled(long timeNs) {
    return busy.stream().allMatch(queue -> queue.pending.element().call.startNs > timeNs);
  }

  @Override
  public void close(EventSink sink, boolean exiting) {
    closed = true;
    for (ClQueue queue : busy) {
      for (Command command : queue.pending) {
        if (!tryFinish(command, sink)) {
          sink.accept(command.call.with(List.of()));
          untimed.merge(UNFINISHED, 1L, Long::sum);
          if (exiting || command.call.kind == CallKind.COPY) {
            LEFT_OVER.add(command);
          } else {
            command.release();
          }
        }
      }
      queue.pending.clear();
    }
    reportUntimed(sink);
    if (!exiting) {
      queues.close();
      LEFT_OVER.removeIf(this::releaseIfOver);
    }
  }

  private boolean releaseIfOver(Command command) {
    boolean over = reader.status(command.event) <= Cl.COMPLETE;
    if (over) {
      command.release();
    }
    return over;
  }

  private boolean tryFinish(Command command, EventSink sink) {
    int status = reader.status(command.event);
    if (status > Cl.COMPLETE) {
      return false;
    }
    Operation operation =
        status == Cl.COMPLETE ? reader.read(command, requireNonNull(command.work)) : null;
    if (operation != null) {
      report(command, List.of(operation), sink);
    } else if (status == Cl.COMPLETE) {
      giveUp(command, "the driver gave no usable timestamps", sink);
    } else {
      giveUp(command, "the command failed on the device with " + ClErrors.name(status), sink);
    }
    return true;
  }

  private void giveUp(Command command, String reason, EventSink sink) {
    untimed.merge(reason, 1L, Long::sum);
    report(command, List.of(), sink);
  }

  private void report(Command command, List<Operation> operations, EventSink sink) {
    command.release();
    inbox.free();
    sink.accept(command.call.with(operations));
  }

  private void reportUntimed(EventSink sink) {
    untimed.forEach(
        (reason, count) ->
            sink.accept(new Loss(System.nanoTime(), Loss.Kind.UNTIMED, reason, count)));
    untimed.clear();
  }
}
