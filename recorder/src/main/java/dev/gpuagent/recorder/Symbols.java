package dev.gpuagent.recorder;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Work;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the ids in a recording's records stand for. Any thread may use it. */
public final class Symbols {
  public final PathTable paths;

  /** Kernels, calls, errors and Spark applications. */
  public final Interner<String> names;

  /**
   * Threads, queues and the ranges on the timeline, which some programs name anew for each request.
   */
  public final Interner<String> labels;

  public final RangeTable ranges;

  final Interner<List<Attribute>> attributes;
  private final List<Device> devices = new CopyOnWriteArrayList<>();

  Symbols(Budget budget, SiteRules rules) {
    int bytes = budget.bytesFor(Budget.Share.NAMES);
    paths = new PathTable(budget, rules);
    names = new Interner<>(bytes / 16 * 8, String::length, Text.OTHERS);
    labels = new Interner<>(bytes / 16 * 6, String::length, Text.OTHERS);
    ranges = new RangeTable(bytes / 16 * 6);
    attributes = new Interner<>(bytes / 16 * 2, list -> 32L * list.size(), List.of());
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

  /** Makes it the record's operation. */
  public void setOperation(FlatRecord record, Operation operation) {
    Work work = operation.work();
    record.kind = work.kind();
    record.name = names.idOf(work.name());
    record.bytes = work.bytes();
    record.setSizes(work.grid(), work.block());
    record.device = operation.queue().device().id();
    record.api = operation.queue().api();
    record.queue = labels.idOf(operation.queue().name());
    record.timing = operation.timing();
    record.attributes =
        operation.attributes().isEmpty() ? 0 : attributes.idOf(operation.attributes());
    record.operationStartNs = operation.startNs();
    record.durationNs = operation.durationNs();
    record.timed = true;
  }

  public FlatRecord flatten(MemoryLevel level) {
    FlatRecord record = new FlatRecord();
    record.form = FlatRecord.Form.MEMORY_LEVEL;
    record.device = level.device().id();
    record.startNs = level.timeNs();
    record.endNs = level.timeNs();
    record.bytes = level.bytes();
    return record;
  }

  public FlatRecord flatten(RangeSpan range) {
    FlatRecord record = new FlatRecord();
    record.form = FlatRecord.Form.RANGE;
    record.thread = range.thread().id();
    record.threadName = labels.idOf(range.thread().name());
    record.name = labels.idOf(range.name());
    record.startNs = range.startNs();
    record.endNs = range.endNs();
    return record;
  }
}
