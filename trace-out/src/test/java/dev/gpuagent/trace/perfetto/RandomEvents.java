package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SizeTotals;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.model.Usage;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes events of every type, with awkward names and numbers. */
final class RandomEvents {
  private static final List<String> WORDS =
      List.of("", "blur", "a b", "<b>&\"'", "line\nbreak\0", "ядро 核 \uD83D\uDE00", "GPU 0 energy");

  private final Random random;
  private final int vocabulary;
  private final List<Device> devices = new ArrayList<>();

  private RandomEvents(long seed, int vocabulary) {
    this.random = new Random(seed);
    this.vocabulary = vocabulary;
  }

  /** A larger vocabulary makes more distinct names and stacks. */
  static List<Event> list(long seed, int count, int vocabulary) {
    RandomEvents events = new RandomEvents(seed, vocabulary);
    return Stream.generate(events::next).limit(count).toList();
  }

  private Event next() {
    if (devices.isEmpty() || (devices.size() < 4 && random.nextInt(20) == 0)) {
      UUID uuid = maybe(new UUID(random.nextLong(), random.nextLong()));
      devices.add(
          new Device(
              devices.size(),
              word(),
              word(),
              maybe(word()),
              uuid,
              maybe(word()),
              Map.of(word(), word())));
      return new DeviceFound(devices.get(devices.size() - 1));
    }
    return switch (random.nextInt(20)) {
      case 0 -> new GcPause(word(), time(), time());
      case 1 ->
          new Loss(
              time(),
              pick(Loss.Kind.values()),
              word(),
              time(),
              maybe(new Loss.Place(path(), pick(OperationKind.values()), word())));
      case 2 -> new MemoryLevel(device(), time(), time());
      case 3 -> new RangeSpan(thread(), word(), time(), time());
      case 4 -> new SensorInfo(device(), time(), time(), time(), maybe(word()));
      case 5 -> new SensorSample(device(), time(), pick(Quantity.values()), random.nextGaussian());
      case 6 -> new UnattributedWork(operation());
      case 7 -> new TimelineGap(time(), time(), time());
      case 8 -> new CallTotals(path(), word(), maybe(word()), time(), time());
      case 9 -> new DeviceBusy(device(), some(4, this::stretch));
      case 10 -> totals();
      case 11 ->
          new StackSample(thread(), time(), time(), pick(StackSample.State.values()), path());
      case 12 ->
          random.nextBoolean()
              ? new RangeInstance(
                  word(), word(), random.nextInt(), time(), time(), usage(this::time))
              : new InstancePart(word(), random.nextInt(), time(), time());
      case 13 ->
          new InstanceTotals(
              word(),
              time(),
              time(),
              usage(() -> new InstanceTotals.Spread(time(), distribution())));
      case 14 -> holding();
      case 15 -> failure();
      default -> call();
    };
  }

  private Holding holding() {
    Holder.Scope scope = pick(Holder.Scope.values());
    boolean isStack = scope == Holder.Scope.STACK;
    return new Holding(
        new Holder(scope, device(), pick(MemoryKind.values()), path(), maybe(word())),
        time(),
        time(),
        buffers(),
        time(),
        time(),
        time(),
        isStack ? buffers() : Buffers.NONE,
        isStack ? buffers() : Buffers.NONE);
  }

  private OutOfMemory failure() {
    return new OutOfMemory(
        time(),
        time(),
        path(),
        maybe(word()),
        device(),
        pick(MemoryKind.values()),
        word(),
        word(),
        time(),
        buffers(),
        some(4, () -> new OutOfMemory.Share(path(), pick(MemoryKind.values()), buffers(), time())),
        maybe(new OutOfMemory.InUse(time(), maybe(time()))));
  }

  private Buffers buffers() {
    return new Buffers(time(), time());
  }

  private Call call() {
    Task task = maybe(new Task(word(), random.nextInt(100), time()));
    Caller caller = new Caller(thread(), path(), maybe(word()), task);
    long startNs = time();
    boolean sequel = random.nextInt(8) == 0;
    return new Call(
        caller,
        word(),
        pick(CallKind.values()),
        startNs,
        sequel ? startNs : startNs + random.nextInt(1000),
        maybe(word()),
        some(3, this::attribute),
        some(4, this::operation),
        sequel);
  }

  private Operation operation() {
    Dim3 grid = maybe(new Dim3(random.nextInt(9), time(), 1));
    Dim3 block = maybe(new Dim3(32, random.nextInt(9), 0));
    return new Operation(
        new DeviceQueue(device(), pick(new String[] {"CUDA", "OPENCL"}), word()),
        new Work(pick(OperationKind.values()), word(), random.nextInt(3) * time(), grid, block),
        time(),
        random.nextInt(1_000_000),
        pick(Timing.values()),
        some(3, this::attribute));
  }

  private OperationTotals totals() {
    Key key =
        new Key(
            path(),
            pick(OperationKind.values()),
            word(),
            device(),
            maybe(word()),
            maybe(new Task(word(), random.nextInt(100), 0)),
            pick(Timing.values()));
    Distribution durations = distribution();
    return new OperationTotals(
        key,
        maybe(word()),
        time(),
        durations,
        distribution(),
        some(4, this::stretch),
        random.nextBoolean()
            ? Map.of()
            : Map.of(
                new Geometry(
                    maybe(new Dim3(time(), 2, 1)),
                    maybe(new Dim3(32, 1, 1)),
                    some(3, this::attribute)),
                time()),
        some(
            3,
            () ->
                new SizeTotals(
                    random.nextInt(9) - 1,
                    random.nextDouble(),
                    time(),
                    random.nextBoolean() ? durations : distribution())),
        null);
  }

  private Distribution distribution() {
    return new Distribution(
        time(), time(), some(4, () -> new Distribution.Bucket(time(), 1 + random.nextInt(1000))));
  }

  private Stretch stretch() {
    long startNs = time();
    return new Stretch(startNs, startNs + random.nextInt(1000), random.nextInt(1000));
  }

  private CallPath path() {
    return new CallPath(some(5, this::frame));
  }

  private Frame frame() {
    return new Frame(word(), maybe(word()), random.nextInt(3), pick(Frame.Origin.values()));
  }

  private Attribute attribute() {
    return random.nextBoolean()
        ? Attribute.of(word(), random.nextLong())
        : Attribute.of(word(), word());
  }

  /** Few ids and many names, as threads are renamed back and forth. */
  private JavaThread thread() {
    return new JavaThread(random.nextInt(3), word());
  }

  private Device device() {
    return devices.get(random.nextInt(devices.size()));
  }

  private String word() {
    int number = random.nextInt(vocabulary);
    return number < WORDS.size() ? WORDS.get(number) : "name" + number;
  }

  private long time() {
    return random.nextLong(1L << 50);
  }

  private <T> T maybe(T value) {
    return random.nextBoolean() ? value : null;
  }

  private <T> T pick(T[] values) {
    return values[random.nextInt(values.length)];
  }

  private <T> List<T> some(int below, Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(below)).toList();
  }

  private <T> Map<Usage, T> usage(Supplier<T> amount) {
    return Stream.of(Usage.values())
        .filter(usage -> usage == Usage.GPU || random.nextBoolean())
        .collect(
            Collectors.toMap(
                usage -> usage, usage -> amount.get(), (one, same) -> one, TreeMap::new));
  }
}
