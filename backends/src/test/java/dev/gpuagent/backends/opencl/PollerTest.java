package dev.gpuagent.backends.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.OperationTotals;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class PollerTest {
  private static final int REFERENCES = 0x11D2;

  private final Pocl cl = new Pocl();

  @Test
  void givesTheDriversOwnTimesPastAQueueThatStandsStill() {
    long gate = cl.call("clCreateUserEvent", cl.context, 0L);
    long stalled = cl.queue(Cl.PROFILING);
    long running = cl.queue(Cl.PROFILING);
    long late = cl.fill(stalled, gate);
    long early = cl.fill(running, 0);
    Cl.clFinish(running);
    assertThat(timedNs()).isEqualTo(durationNs(early));

    cl.call("clSetUserEventStatus", gate, Cl.COMPLETE);
    Cl.clFinish(stalled);
    assertThat(timedNs()).isEqualTo(durationNs(late));
  }

  @Test
  void letsGoOfItsReferenceToAnEventOnceItHasTheTime() {
    long queue = cl.queue(Cl.PROFILING);
    long event = cl.fill(queue, 0);
    Cl.clFinish(queue);
    long held = Info.EVENT.number(event, REFERENCES);

    assertThat(timedNs()).isEqualTo(durationNs(event));
    assertThat(Info.EVENT.number(event, REFERENCES)).isBetween(1L, held - 1);
  }

  private long timedNs() {
    cl.recorder.lendHand();
    List<Event> events = new ArrayList<>();
    cl.recorder.summary.take(events::add);
    return events.stream()
        .mapToLong(event -> event instanceof OperationTotals totals ? totals.durationNs() : 0)
        .sum();
  }

  private static long durationNs(long event) {
    EventBatch batch = new EventBatch(1);
    batch.set(0, event);
    batch.read(1, false);
    return batch.stamp(0, EventBatch.END) - batch.stamp(0, EventBatch.START);
  }
}
