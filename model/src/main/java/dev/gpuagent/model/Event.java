package dev.gpuagent.model;

/** One fact of a recording. Events arrive roughly, but not strictly, in order of time. */
public interface Event {
  void visit(EventVisitor visitor);
}
