package dev.gpuagent.model;

import java.util.List;

/** When a device ran any of the operations in {@link OperationTotals}. No instant counts twice. */
public record DeviceBusy(Device device, List<Stretch> stretches) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
