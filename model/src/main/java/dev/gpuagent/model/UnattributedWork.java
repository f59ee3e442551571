package dev.gpuagent.model;

/** An operation that no intercepted call accounts for. */
public record UnattributedWork(Operation operation) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }

  @Override
  public long latestNs() {
    return operation.endNs();
  }

  @Override
  public long operationCount() {
    return 1;
  }
}
