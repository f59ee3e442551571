package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Work;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** What the ids in a recording's records stand for. Any thread may use it. */
public final class Symbols {
  /** The functions and errors of an ordinary program must fit, however small the budget. */
  private static final int LEAST_BYTES = 64 << 10;

  private static final int ATTRIBUTE_BYTES = 40;

  public final PathTable paths;

  /** Calls, errors, reasons and Spark applications. */
  public final Interner<String> names;

  public final Interner<DeviceQueue> queues;
  public final DetailInterner<Kernel> kernels;
  public final DetailInterner<String> ranges;

  /** Threads, and the ranges on the timeline. */
  public final DetailInterner<String> labels;

  private final List<Device> devices = new CopyOnWriteArrayList<>();

  Symbols(Budget budget, SiteRules rules) {
    int quarter = budget.bytesFor(Budget.Share.NAMES) / 4;
    paths = new PathTable(budget, rules);
    names = new Interner<>(Math.max(LEAST_BYTES, quarter), String::length, Symbols::coarser);
    queues =
        new Interner<>(
            Math.max(LEAST_BYTES, quarter),
            queue -> queue.name().length(),
            queue ->
                List.of(
                    new DeviceQueue(
                        queue.device(), queue.api(), Text.withoutNumbers(queue.name()))));
    kernels =
        new DetailInterner<>(
            budget.bytesFor(Budget.Share.KERNELS),
            kernel -> kernel.name().length() + ATTRIBUTE_BYTES * (1 + kernel.attributes().size()),
            Symbols::coarser);
    ranges = new DetailInterner<>(quarter, String::length, this::coarserRanges);
    labels = new DetailInterner<>(quarter, String::length, Symbols::coarser);
  }

  /** Gives a device the next id. */
  public synchronized Device add(Device found) {
    Device device = found.withId(devices.size());
    devices.add(device);
    return device;
  }

  /** In order of id. */
  public List<Device> devices() {
    return devices;
  }

  /** Until more is known, a call's work goes by the call's name. */
  public Kernel kernelOf(FlatRecord record) {
    return record.kernel != 0 ? kernels.get(record.kernel) : Kernel.named(names.get(record.call));
  }

  /** Makes it what the record's operation was asked to do. */
  public void setWork(FlatRecord record, Work work, List<Attribute> attributes) {
    record.kind = work.kind();
    record.kernel = kernels.idOf(new Kernel(work.name(), Extras.without(attributes)));
    record.bytes = work.bytes();
    record.setSizes(work.grid(), work.block());
    record.extras = Extras.in(attributes);
    if (record.extras != Extras.NONE) {
      record.firstExtra = attributes.get(attributes.size() - 2).number();
      record.secondExtra = attributes.get(attributes.size() - 1).number();
    }
  }

  /** Makes it the record's operation. */
  public void setOperation(FlatRecord record, Operation operation) {
    setWork(record, operation.work(), operation.attributes());
    record.device = operation.queue().device().id();
    record.queue = queues.idOf(operation.queue());
    record.timing = operation.timing();
    record.time(operation.startNs(), operation.durationNs());
  }

  private static List<String> coarser(String name) {
    return List.of(Text.withoutNumbers(name), Text.OTHERS);
  }

  private static List<Kernel> coarser(Kernel kernel) {
    return Stream.concat(Stream.of(kernel.name()), coarser(kernel.name()).stream())
        .map(Kernel::named)
        .toList();
  }

  /**
   * The ranges around it that have ids of their own stay as they are, so that they keep all their
   * work.
   */
  private List<String> coarserRanges(String path) {
    String plain = null;
    String kept = null;
    for (String name : path.split("/", -1)) {
      String next = RangePaths.join(plain, name);
      plain = ranges.lasting.has(next) ? next : RangePaths.join(plain, Text.withoutNumbers(name));
      kept = ranges.lasting.has(plain) ? plain : kept;
    }
    return List.of(
        requireNonNull(plain),
        RangePaths.join(kept, Text.OTHERS),
        requireNonNullElse(kept, Text.OTHERS));
  }
}
