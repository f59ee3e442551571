package dev.gpuagent.analysis.findings;

import static dev.gpuagent.analysis.Script.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.SiteRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The summary draws its findings in little memory. */
class LimitsTest {
  private static final long LITTLE = 1 << 20;
  private static final long MUCH = 64 << 20;

  @Test
  void aLoopOnManyThreadsHasTheSameCausesOfIdleTime() {
    Script script =
        new Script()
            .repeat(
                10_000, (s, i) -> s.onThread(i / 50).launch(1, "k", MS).sync(2).javaCode(2 * MS));

    assertThat(causes(diagnose(script, LITTLE)))
        .isNotEmpty()
        .isEqualTo(causes(diagnose(script, MUCH)));
  }

  @Test
  void manyLinesLoseTheirNamesAndNoIdleTime() {
    Script script = new Script().repeat(3000, (s, i) -> s.launch(1 + i, "k", MS).javaCode(2 * MS));
    List<IdleTime> few = diagnose(script, LITTLE).idleTimes();
    List<IdleTime> all = diagnose(script, MUCH).idleTimes();

    assertThat(few).hasSizeLessThan(200);
    assertThat(all).hasSizeGreaterThan(3000);
    assertThat(few.stream().mapToLong(IdleTime::nanoseconds).sum())
        .isEqualTo(all.stream().mapToLong(IdleTime::nanoseconds).sum());
  }

  @Test
  void allocationsOfAnOldTraceThatAreTooManyToFollowAreCounted() {
    Chronology chronology = new Diagnosis(LITTLE).newChronology(SiteRules.DEFAULT, 0);
    new Script()
        .repeat(
            5000,
            (s, i) -> s.call(1, CallKind.ALLOCATE, 1000, Attribute.of(Attribute.ADDRESS, 1 + i)))
        .events
        .forEach(chronology::accept);
    chronology.drain();
    List<Event> told = new ArrayList<>();
    chronology.tellMemory(null, told::add);

    assertThat(told)
        .filteredOn(Loss.class::isInstance)
        .extracting(loss -> ((Loss) loss).count())
        .containsExactly(5000L - 1024);
  }

  private static Map<IdleTime.Reason, Long> causes(Diagnosis diagnosis) {
    return diagnosis.idleTimes().stream()
        .collect(Collectors.toMap(IdleTime::reason, IdleTime::nanoseconds));
  }

  private static Diagnosis diagnose(Script script, long heapBytes) {
    Diagnosis diagnosis = new Diagnosis(heapBytes);
    Chronology chronology = diagnosis.newChronology(SiteRules.DEFAULT, -Script.START_NS);
    script.events.forEach(chronology::accept);
    chronology.drain();
    return diagnosis;
  }
}
