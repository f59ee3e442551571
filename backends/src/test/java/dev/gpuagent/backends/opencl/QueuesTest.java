package dev.gpuagent.backends.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class QueuesTest {
  private final Pocl cl = new Pocl();
  private final Queues queues = cl.openCl.queues;

  @Test
  void aQueueThatGetsProfilingHidesItsTimesEvenAfterItsRelease() {
    long properties = queues.withProfiling(cl.context, cl.device, Cl.OUT_OF_ORDER);
    long queue = cl.queue(properties);
    queues.created(queue, new Queues.Disguise(List.of()));
    long event = cl.fill(queue, 0);
    queues.released(queue);

    assertThat(properties).isEqualTo(Cl.OUT_OF_ORDER | Cl.PROFILING);
    assertThat(queues.hidesTimesOf(event)).isTrue();
  }

  @Test
  void theProgramsOwnProfilingStaysVisible() {
    long queue = cl.queue(Cl.PROFILING);

    assertThat(queues.hidesTimesOf(cl.fill(queue, 0))).isFalse();
    assertThat(queues.get(queue).shadow).isNull();
  }

  @Test
  void anOlderQueueHasAShadowUntilItsLastRelease() {
    long queue = cl.queue(0);
    long event = cl.fill(queue, 0);
    Cl.clFinish(queue);
    long ranOn = Info.EVENT.number(event, Cl.EVENT_QUEUE);

    assertThat(ranOn).isNotEqualTo(queue);
    assertThat(queues.programsQueue(ranOn)).isEqualTo(queue);
    assertThat(queues.hidesTimesOf(event)).isTrue();
    queues.retained(queue);
    queues.released(queue);
    assertThat(queues.areShadowsOver()).isFalse();
    queues.released(queue);
    assertThat(queues.areShadowsOver()).isTrue();
  }

  @Test
  void aHandleThatIsUsedAgainGetsALaneOfItsOwn() {
    long queue = cl.queue(Cl.PROFILING);
    int first = queues.get(queue).lane;
    assertThat(queues.seenBelow(queue, cl.device, Cl.PROFILING).lane).isEqualTo(first);

    queues.released(queue);
    queues.created(queue, null);
    assertThat(queues.get(queue).lane).isNotEqualTo(first);
  }
}
