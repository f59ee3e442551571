package dev.gpuagent.trace.perfetto;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All that a reader made of a file with one part. */
final class ReadBack implements PartSink {
  final List<Event> events = new ArrayList<>();
  final List<String> lacks = new ArrayList<>();
  ProcessInfo process;
  Boolean complete;

  static ReadBack of(Path file) throws IOException {
    ReadBack result = new ReadBack();
    PartSinks onlyThatPart =
        new PartSinks() {
          @Override
          public PartSink begin(ProcessInfo process) {
            result.process = process;
            return result;
          }

          @Override
          public void lacks(ProcessInfo part, String reason) {
            result.lacks.add(reason);
          }
        };
    new TraceSet(List.of(file)).read(onlyThatPart, share -> {});
    return result;
  }

  @Override
  public void accept(Event event) {
    events.add(event);
  }

  @Override
  public void end(boolean wasComplete) {
    assertThat(complete).as("ended before").isNull();
    complete = wasComplete;
  }
}
