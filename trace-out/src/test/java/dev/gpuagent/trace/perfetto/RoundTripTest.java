package dev.gpuagent.trace.perfetto;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.trace.Traces;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoundTripTest {
  private static final ProcessInfo PROCESS =
      new ProcessInfo(
          -42,
          3,
          77,
          "höst",
          "a name",
          "1.2",
          1000,
          -5,
          new SiteRules(List.of("a.", "b."), List.of("c.")));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void everyEventComesBackAsItWasWritten(long seed) throws IOException {
    List<Event> events = RandomEvents.list(seed, 500, 10);

    ReadBack read = roundTrip(events);

    assertThat(read.process).isEqualTo(PROCESS);
    assertThat(read.complete).isTrue();
    // As text, because a device's equals() leaves out its details.
    assertThat(read.events.stream().map(Event::toString))
        .containsExactlyElementsOf(events.stream().map(Event::toString).toList());
  }

  @Test
  void eventsSurviveTheResetOfTheInternTables() throws IOException {
    List<Event> events = RandomEvents.list(9, 16_384, 1_000_000);

    assertThat(roundTrip(events).events).isEqualTo(events);
  }

  @Test
  void manyLongNamesStayWithinWhatTheReaderAccepts() throws IOException {
    String padding = "x".repeat(4000);
    int count = 5 * InternReader.MAX_BYTES / 4 / padding.length();
    Script script = new Script().repeat(count, (s, i) -> s.launch(1, i + padding, 10));

    assertThat(roundTrip(script.events).events).isEqualTo(script.events);
  }

  @Test
  void aKernelsLongNameStaysWhole() throws IOException {
    Script script = new Script().launch(1, "x".repeat(Names.KERNEL_LENGTH), 10);

    assertThat(roundTrip(script.events).events).isEqualTo(script.events);
  }

  @ParameterizedTest
  @CsvSource({"x, " + Names.KERNEL_LENGTH, "я, " + Names.LENGTH})
  void overlongNamesAreCutAndStayApart(String letter, int length) throws IOException {
    List<Event> pauses =
        Stream.of("1", "2")
            .<Event>map(end -> new GcPause(letter.repeat(100_000) + end, 1, 2))
            .toList();

    assertThat(roundTrip(pauses).events)
        .extracting(event -> ((GcPause) event).collector())
        .hasSize(2)
        .doesNotHaveDuplicates()
        .allMatch(name -> name.length() == length && name.startsWith(letter.repeat(length - 21)));
  }

  private ReadBack roundTrip(List<Event> events) throws IOException {
    return ReadBack.of(Traces.write(folder.resolve("t.pftrace"), PROCESS, events, 97));
  }
}
