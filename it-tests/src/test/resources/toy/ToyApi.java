package dev.gpuagent.backends.toy;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.Timing;
import dev.gpuagent.recorder.EventPoller;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Records;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A whole GPU API. Its one function takes a kernel's name, its flavour and how long it runs. */
public final class ToyApi implements GpuApi {
  @Override
  public String name() {
    return "Toy";
  }

  @Override
  public List<Binding> bindings() {
    return List.of(
        new Binding("Toy", Convention.OBJECTS, "toy/", "toy", "libtoy", List.of("toy/Toy")));
  }

  @Override
  public Handler handlerOf(String className, String function) {
    return function.equals("launch") ? ToyApi::launch : null;
  }

  @Override
  public Backend newBackend(Context context) {
    return new Toy(context);
  }

  @Override
  public List<Device> check(Map<String, String> options, Checkup checkup) {
    checkup.found("Toy", "it is always there");
    return List.of();
  }

  private static Handler.Exit launch(Invocation call) {
    Arguments arguments = call.arguments();
    FlatRecord record = call.record(CallKind.LAUNCH);
    call.launches(
        new Kernel(arguments.text(0), List.of(Attribute.of("flavour", arguments.text(1)))));
    call.session().part(Toy.class).place(record);
    record.event = arguments.number(2);
    record.awaitsWork = true;
    return (ended, result) -> {
      ended.post();
      return result;
    };
  }

  /** Its device, and the timer for which an event is the length of its work. */
  private static final class Toy extends EventPoller implements Backend {
    private final Context context;
    private Device device;

    Toy(Context context) {
      super(context.recorder().sink);
      this.context = context;
    }

    synchronized void place(FlatRecord record) {
      if (device == null) {
        device = context.register(new Device(0, "Toy GPU", "Acme", null, null, null, Map.of()));
        context.timeWith(this);
      }
      record.device = device.id();
      record.queue = sink.symbols.queues.idOf(new DeviceQueue(device, name(), "toy queue"));
    }

    @Override
    public String name() {
      return "Toy";
    }

    @Override
    protected int read(Records batch, int count, boolean untilUnfinished, boolean[] over) {
      Arrays.fill(over, true);
      return count;
    }

    @Override
    protected String time(Records batch, int index) {
      batch.time(index, Timing.DEVICE, batch.startNs(index), batch.event(index));
      return null;
    }

    @Override
    protected void setAside(FlatRecord call) {}
  }
}
