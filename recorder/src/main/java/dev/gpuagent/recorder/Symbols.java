package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Function.identity;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** What the ids in a recording's records stand for. Any thread may use it. */
public final class Symbols {
  /** The functions and errors of an ordinary program must fit, however small the budget. */
  private static final int LEAST_BYTES = 32 << 10;

  private static final int ATTRIBUTE_BYTES = 40;

  public final PathTable paths;

  /** Calls, errors, reasons and Spark applications. */
  public final Interner<String> names;

  public final Interner<DeviceQueue> queues;
  public final DetailInterner<Kernel> kernels;
  public final DetailInterner<String> ranges;

  /** Threads, and the ranges on the timeline. */
  public final DetailInterner<String> labels;

  private final Interner<String> lastingRanges;
  private final List<Device> devices = new CopyOnWriteArrayList<>();

  Symbols(Budget budget, SiteRules rules) {
    int part = Math.max(LEAST_BYTES, budget.bytesFor(Budget.Share.NAMES) / 12);
    RecentTexts recent = new RecentTexts(budget);
    paths = new PathTable(budget, rules);
    names = new Interner<>(2 * part, String::length, Symbols::coarser);
    queues = new Interner<>(2 * part, queue -> queue.name().length(), Symbols::coarser);
    kernels =
        new DetailInterner<>(
            new Interner<>(5 * part, Symbols::bytesOf, Symbols::coarser),
            recent,
            Symbols::spell,
            Symbols::parse);
    lastingRanges = new Interner<>(2 * part, String::length, this::coarserRanges);
    ranges = new DetailInterner<>(lastingRanges, recent, identity(), identity());
    labels =
        new DetailInterner<>(
            new Interner<>(part, String::length, Symbols::coarser), recent, identity(), identity());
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

  private static List<String> coarser(String name) {
    return List.of(Text.withoutNumbers(name), Text.OTHERS);
  }

  private static List<Kernel> coarser(Kernel kernel) {
    return Stream.concat(Stream.of(kernel.name()), coarser(kernel.name()).stream())
        .map(Kernel::named)
        .toList();
  }

  private static List<DeviceQueue> coarser(DeviceQueue queue) {
    return List.of(new DeviceQueue(queue.device(), queue.api(), Text.withoutNumbers(queue.name())));
  }

  /**
   * Each form stays within as many of the ranges around it as it can, so that those keep all their
   * work.
   */
  private List<String> coarserRanges(String path) {
    String plain = null;
    String kept = null;
    for (String name : path.split("/", -1)) {
      String next = RangePaths.join(plain, name);
      plain = lastingRanges.has(next) ? next : RangePaths.join(plain, Text.withoutNumbers(name));
      kept = lastingRanges.has(plain) ? plain : kept;
    }
    List<String> forms =
        new ArrayList<>(path.equals(plain) ? List.of() : List.of(requireNonNull(plain)));
    forms.add(RangePaths.join(RangePaths.outer(requireNonNull(plain)), Text.OTHERS));
    forms.add(RangePaths.join(kept, Text.OTHERS));
    forms.add(requireNonNullElse(kept, Text.OTHERS));
    return forms;
  }

  private static int bytesOf(Kernel kernel) {
    return kernel.name().length() + ATTRIBUTE_BYTES * (1 + kernel.attributes().size());
  }

  /** A driver's texts are C strings, and so hold no zero. */
  private static String spell(Kernel kernel) {
    StringJoiner text = new StringJoiner("\0").add(kernel.name());
    for (Attribute each : kernel.attributes()) {
      text.add(each.name()).add(each.text() == null ? "#" + each.number() : "'" + each.text());
    }
    return text.toString();
  }

  private static Kernel parse(String text) {
    String[] words = text.split("\0", -1);
    List<Attribute> attributes = new ArrayList<>();
    for (int i = 1; i + 1 < words.length; i += 2) {
      String value = words[i + 1].substring(1);
      attributes.add(
          words[i + 1].charAt(0) == '#'
              ? Attribute.of(words[i], Long.parseLong(value))
              : Attribute.of(words[i], value));
    }
    return new Kernel(words[0], attributes);
  }
}
