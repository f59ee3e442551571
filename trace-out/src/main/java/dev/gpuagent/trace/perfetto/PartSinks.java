package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Loss;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;

/** Takes the parts of traces as they are read. */
@FunctionalInterface
public interface PartSinks {
  PartSink begin(ProcessInfo part);

  /** Comes just before the end of a part that says that its recording has a next one. */
  default void isContinued(ProcessInfo part) {}

  /** Comes just before the end of a part that is incomplete with no reason given. */
  default void isCut(ProcessInfo part) {}

  /** Once all is read, tells what a recording lacks: as a fault in one more part of it. */
  default void lacks(ProcessInfo part, String reason) {
    PartSink sink = begin(part.nextPart(part.foldedUntilNs()));
    sink.accept(new Loss(part.foldedUntilNs(), Loss.Kind.FAULT, reason, 1));
    sink.end(false);
  }
}
