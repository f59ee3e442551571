package dev.gpuagent.recorder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SymbolsTest {
  private final Rig rig = new Rig(Budget.MIN_BYTES, true);
  private final Symbols symbols = rig.recorder.symbols;

  @Test
  void aNameKeepsItsIdOrThatOfItsFamilyForGood() {
    List<Integer> ids =
        IntStream.range(0, 5000).mapToObj(i -> symbols.names.idOf("error " + i)).toList();

    assertThat(symbols.names.get(ids.get(0))).isEqualTo("error 0");
    assertThat(symbols.names.get(ids.get(4000))).isEqualTo("error (n)");
    assertThat(symbols.names.idOf("error 0")).isEqualTo(ids.get(0));
    assertThat(symbols.names.get(symbols.names.idOf("cuInit"))).isEqualTo("cuInit");
    IntStream.range(0, 5000).forEach(i -> symbols.names.idOf(word(i)));
    assertThat(symbols.names.get(symbols.names.idOf("cuLaunch"))).isEqualTo(Text.OTHERS);
  }

  @Test
  void aRangeIsKnownByNameForAWhileAndByItsParentsForGood() {
    symbols.ranges.idOf("epoch 1");
    List<Long> ids = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      for (String path : List.of("epoch 1/step " + i + "/load", "epoch 1/" + word(i))) {
        ids.add(symbols.ranges.idOf(path));
        assertThat(symbols.ranges.get(ids.get(ids.size() - 1))).isEqualTo(path);
      }
    }

    assertThat(symbols.ranges.get(ids.get(0))).isEqualTo("epoch 1/step 0/load");
    assertThat(symbols.ranges.get(ids.get(5000))).isEqualTo("epoch 1/step (n)/load");
    assertThat(symbols.ranges.get(ids.get(5001))).isEqualTo("epoch 1/(others)");
  }

  @Test
  void aKernelLosesItsAttributesBeforeItsName() {
    List<Long> ids =
        IntStream.range(0, 5000).mapToObj(i -> symbols.kernels.idOf(kernel(i))).toList();

    assertThat(symbols.kernels.get(ids.get(0))).isEqualTo(kernel(0));
    assertThat(symbols.kernels.get(ids.get(2500))).isEqualTo(Kernel.named("gemm32"));
    assertThat(symbols.kernels.get(ids.get(4999))).isEqualTo(kernel(4999));
  }

  @Test
  void aRangeThatComesAfterAFloodOfNamesKeepsTheWorkWithinIt() {
    IntStream.range(0, 5000).forEach(i -> symbols.ranges.idOf(word(i)));
    long numbered = symbols.ranges.idOf("train/step 1");
    long named = symbols.ranges.idOf("test/load");
    IntStream.range(0, 5000).forEach(i -> symbols.ranges.idOf(word(i) + "/load"));

    assertThat(symbols.ranges.get(numbered)).isEqualTo("train/step (n)");
    assertThat(symbols.ranges.get(named)).isEqualTo("test/(others)");
  }

  @Test
  void aNameThatIsTooLongToKeepIsAmongTheOthers() {
    assertThat(symbols.labels.get(symbols.labels.idOf("x".repeat(50_000)))).isEqualTo(Text.OTHERS);
  }

  @Test
  void threadsThatAllFindRoomDoNotAllTakeIt() throws InterruptedException {
    Interner<String> table = new Interner<>(2000, String::length, name -> List.of(Text.OTHERS));
    List<Thread> threads =
        IntStream.range(0, 100).mapToObj(i -> new Thread(() -> table.idOf(word(i)))).toList();
    synchronized (table) {
      threads.forEach(Thread::start);
      while (!threads.stream().allMatch(thread -> thread.getState() == Thread.State.BLOCKED)) {
        Thread.onSpinWait();
      }
    }
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(IntStream.range(0, 100).filter(i -> table.has(word(i)))).hasSize(8);
  }

  @Test
  void eachNodeOfALargeGraphKeepsItsNumbersAndItsKernelsAttributes() {
    List<List<Attribute>> attributes =
        IntStream.range(0, 1500)
            .mapToObj(node -> Extras.GRAPH_NODE.after(kernel(7).attributes(), 3, (1L << 33) + node))
            .toList();
    for (int node = 0; node < attributes.size(); node++) {
      FlatRecord record = rig.launch(Rig.path(1, 0), "gemm32", 100 + node, 1);
      symbols.setWork(record, Work.of(OperationKind.KERNEL, "gemm32", 0), attributes.get(node));
      record.form = node % 100 < 50 ? FlatRecord.Form.CALL : FlatRecord.Form.SEQUEL;
      record.startNs = node % 100 < 50 ? node : node / 100 * 100 + 49;
      rig.recorder.post(record);
    }

    assertThat(Rig.only(Call.class, rig.trace()).flatMap(call -> call.operations().stream()))
        .extracting(Operation::attributes)
        .isEqualTo(attributes);
  }

  private static Kernel kernel(int sharedBytes) {
    return new Kernel("gemm32", List.of(Attribute.of("shared", sharedBytes)));
  }

  /** A name without digits. */
  private static String word(int number) {
    return (number < 10 ? "" : word(number / 10)) + (char) ('k' + number % 10);
  }
}
