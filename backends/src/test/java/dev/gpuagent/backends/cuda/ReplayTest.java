package dev.gpuagent.backends.cuda;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.backends.cuda.Activities.Link;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Multiprocessor;
import dev.gpuagent.model.Occupancy;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Symbols;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Replays the raw buffers that the hardware check's tour left on an NVIDIA H200 with driver 580.
 */
class ReplayTest {
  private static final long MIB = 1 << 20;

  @ParameterizedTest
  @ValueSource(strings = {"11.8", "12.9", "13.0"})
  void decodesWhatTheTourDid(String version) throws IOException {
    List<Operation> runs = replay(version).operations;

    assertThat(runs.stream().collect(groupingBy(run -> run.work().name(), counting())))
        .isEqualTo(
            Map.of(
                "nothing",
                333L,
                "spin",
                20L,
                "void scale<3>(float*)",
                1L,
                "host to device",
                2L,
                "device to device",
                1L,
                "device to host",
                2L,
                "memset",
                2L));
    assertThat(runs)
        .filteredOn(run -> run.work().name().equals("spin"))
        .allSatisfy(run -> assertThat(run.durationNs()).isBetween(500_000L, 505_000L));
    assertThat(runs)
        .filteredOn(run -> new Dim3(2, 3, 4).equals(run.work().grid()))
        .hasSize(300)
        .allSatisfy(
            run -> {
              assertThat(run.work().block()).isEqualTo(new Dim3(8, 4, 2));
              assertThat(run.attributes()).contains(Attribute.of("shared_mem_dynamic", 256));
            });
    assertThat(runs)
        .filteredOn(run -> run.work().grid() == null)
        .allMatch(run -> run.work().bytes() == MIB);
    assertThat(runs)
        .filteredOn(run -> run.work().name().equals("host to device"))
        .map(run -> Attribute.find(run.attributes(), Attribute.SOURCE_MEMORY).text())
        .containsExactlyInAnyOrder("pageable", "pinned");
    assertThat(runs)
        .filteredOn(run -> Attribute.find(run.attributes(), "graph_node_id") != null)
        .hasSize(15);
  }

  @ParameterizedTest
  @ValueSource(strings = {"12.9", "13.0"})
  void identifiesTheDeviceAndItsMemory(String version) throws IOException {
    Replayed activities = replay(version);

    assertThat(activities.devices).containsOnly(FakeCupti.H200);
    assertThat(activities.allocations)
        .filteredOn(allocation -> allocation.bytes() == MIB)
        .map(MemoryChanges.Allocation::release)
        .containsExactlyInAnyOrder(false, false, false, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"11.8", "12.9", "13.0"})
  void joinsAllButTheUnseenLaunchesInAnyOrder(String version) throws IOException {
    Activities all = replay(version).activities;
    FakeCupti cupti = new FakeCupti(Budget.DEFAULT_BYTES);
    List<Consumer<Activities>> records = new ArrayList<>();
    all.links.forEach(link -> records.add(buffer -> buffer.links.add(link)));
    all.runs.forEach(run -> records.add(buffer -> buffer.runs.add(run)));
    Collections.shuffle(records, new Random(1));
    Activities heldBack = cupti.request();
    for (Consumer<Activities> record : records) {
      Activities buffer = cupti.request();
      record.accept(buffer);
      cupti.giveBack(buffer);
    }
    // The calls come last, and their operations must wait for them.
    cupti.recorder.hurryUntil(() -> false, System.nanoTime());
    all.links.stream()
        .map(Link::externalId)
        .distinct()
        .forEach(id -> cupti.recorder.post(cupti.call(7, CallKind.LIBRARY, id)));
    cupti.giveBack(heldBack);
    List<Event> events = cupti.close();

    assertThat(only(Loss.class, events)).isEmpty();
    assertThat(only(UnattributedWork.class, events)).hasSize(7);
    assertThat(only(Call.class, events)).noneMatch(Call::sequel);
    // Five graphs of three kernels, and the hooked method's eleven.
    assertThat(
            only(Call.class, events).stream()
                .collect(groupingBy(call -> call.operations().size(), counting())))
        .containsAllEntriesOf(Map.of(1, 328L, 3, 5L, 11, 1L))
        .containsOnlyKeys(0, 1, 3, 11);
  }

  /**
   * The card's own record gives its limits. Its driver sets up the least shared memory, in powers
   * of two, that the blocks which it means to run at once need, so that checks their number.
   */
  @ParameterizedTest
  @ValueSource(strings = {"12.9", "13.0"})
  void occupancyAgreesWithTheCardAndItsDriver(String version) throws IOException {
    Multiprocessor ours =
        Multiprocessor.of(new Device(0, "H200", "NVIDIA", "Hopper sm_90", null, null, Map.of()));
    List<List<Integer>> limits = new ArrayList<>();
    List<Long> setUp = new ArrayList<>();
    Replayed activities =
        replay(
            version,
            (buffer, at) -> {
              if (buffer.getInt(at) == Layout.Kind.DEVICE) {
                // maxWarps-, maxBlocks- and maxSharedMemoryPerMultiprocessor.
                limits.add(
                    List.of(
                        32 * buffer.getInt(at + 52),
                        buffer.getInt(at + 56),
                        buffer.getInt(at + 60)));
              } else if (buffer.getInt(at) == Layout.Kind.KERNEL) {
                setUp.add((long) buffer.getInt(at + Layout.KERNEL_SHARED_MEMORY_EXECUTED));
              }
            });

    assertThat(limits).containsOnly(List.of(ours.threads(), ours.blocks(), ours.sharedBytes()));
    assertThat(activities.operations)
        .filteredOn(run -> run.work().grid() != null)
        .map(
            run ->
                Occupancy.of(
                    new Geometry(run.work().grid(), run.work().block(), run.attributes()), ours))
        .map(each -> Long.highestOneBit(2 * each.blocks() * (each.sharedBytes() + 1024) - 1))
        .hasSize(354)
        .isEqualTo(setUp);
  }

  private static Replayed replay(String version) throws IOException {
    return replay(version, (buffer, at) -> {});
  }

  /** Reads what {@link BufferDump} wrote. */
  private static Replayed replay(String version, BiConsumer<ByteBuffer, Integer> raw)
      throws IOException {
    Map<Long, String> names = new HashMap<>();
    Replayed activities = new Replayed(new CuptiBuffer(names::get));
    try (InputStream packed =
        new GZIPInputStream(
            ReplayTest.class.getResourceAsStream("h200-cupti-" + version + ".bin.gz"))) {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed.readAllBytes()));
      while (in.available() > 0) {
        ByteBuffer buffer =
            ByteBuffer.wrap(in.readNBytes(in.readInt())).order(ByteOrder.LITTLE_ENDIAN);
        int[] offsets = new int[in.readInt()];
        for (int i = 0; i < offsets.length; i++) {
          offsets[i] = in.readInt();
        }
        names.clear();
        for (int left = in.readInt(); left > 0; left--) {
          names.put(in.readLong(), in.readUTF());
        }
        activities.decode(buffer, offsets, names);
        Arrays.stream(offsets).forEach(at -> raw.accept(buffer, at));
      }
    }
    return activities;
  }

  /** What the decoder makes of the buffers. */
  private static final class Replayed {
    final Activities activities = new Activities();
    final List<Operation> operations = new ArrayList<>();
    final List<UUID> devices = new ArrayList<>();
    final List<MemoryChanges.Allocation> allocations = new ArrayList<>();
    private final FakeCupti cupti = new FakeCupti(Budget.DEFAULT_BYTES);
    private final CuptiBuffer buffer;
    private final Decoder decoder;

    Replayed(CuptiBuffer buffer) {
      this.buffer = buffer;
      decoder = new Decoder(buffer, cupti.recorder.symbols.kernels);
    }

    void decode(ByteBuffer bytes, int[] offsets, Map<Long, String> names) {
      bytes.asLongBuffer().get(buffer.words, 0, bytes.limit() / Long.BYTES);
      for (int at : offsets) {
        boolean isKernel = bytes.getInt(at) == Layout.Kind.KERNEL;
        long hash = isKernel ? names.get(bytes.getLong(at + Layout.KERNEL_NAME)).hashCode() : 0;
        buffer.entries[0] = hash << Integer.SIZE | at / Long.BYTES;
        switch (decoder.moveTo(0)) {
          case DEVICE -> devices.add(decoder.uuid());
          case LINK -> activities.links.add(new Link(decoder.externalId(), decoder.correlation()));
          case ALLOCATION -> allocations.add(decoder.allocation());
          case OPERATION -> addOperation();
          default -> {}
        }
      }
    }

    /** Through the recorder, which turns the record's ids back. */
    private void addOperation() {
      FlatRecord record = new FlatRecord();
      record.form = FlatRecord.Form.UNATTRIBUTED;
      decoder.describeWork(record);
      Symbols symbols = cupti.recorder.symbols;
      record.queue = symbols.queues.idOf(new DeviceQueue(symbols.devices().get(0), "CUDA", ""));
      record.time(decoder.start(), decoder.end() - decoder.start());
      cupti.recorder.sink.add(record);
      List<Event> events = new ArrayList<>();
      cupti.recorder.timeline.take(events::add);
      Operation operation = only(UnattributedWork.class, events).get(0).operation();
      operations.add(operation);
      activities.runs.add(
          new Activities.Run(
              decoder.correlation(), decoder.start(), decoder.end(), operation.work().name()));
    }
  }

  private static <T> List<T> only(Class<T> type, List<?> all) {
    return all.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
