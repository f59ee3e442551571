package dev.gpuagent.model;

/** A sink with a method for each kind of event. It ignores the kinds that it does not override. */
public interface EventVisitor extends EventSink {
  @Override
  default void accept(Event event) {
    event.visit(this);
  }

  default void on(Call call) {}

  default void on(CallTotals calls) {}

  default void on(DeviceBusy busy) {}

  default void on(DeviceFound found) {}

  default void on(GcPause pause) {}

  default void on(Holding holding) {}

  default void on(InstanceTotals instances) {}

  default void on(Loss loss) {}

  default void on(MemoryLevel level) {}

  default void on(OperationTotals operations) {}

  default void on(OutOfMemory failure) {}

  default void on(InstancePart part) {}

  default void on(RangeInstance instance) {}

  default void on(RangeSpan range) {}

  default void on(SensorInfo info) {}

  default void on(SensorSample sample) {}

  default void on(StackSample sample) {}

  default void on(StoredEnergy energy) {}

  default void on(TimelineGap gap) {}

  default void on(UnattributedWork work) {}
}
