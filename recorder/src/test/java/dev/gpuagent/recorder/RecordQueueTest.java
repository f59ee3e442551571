package dev.gpuagent.recorder;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordQueueTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void queuesThatShareAPoolKeepTheirRecordsInOrder(long seed) {
    Random random = new Random(seed);
    RecordPool pool =
        new RecordPool(new Budget(0, ByteBuffer::allocate), 200 * RecordPool.SLOT_BYTES);
    List<RecordQueue> queues = List.of(new RecordQueue(pool), new RecordQueue(pool));
    List<List<Long>> models = List.of(new ArrayList<>(), new ArrayList<>());
    Records records = new Records(200);
    FlatRecord record = new FlatRecord();
    for (int round = 0; round < 2000; round++) {
      int which = random.nextInt(2);
      RecordQueue queue = queues.get(which);
      List<Long> model = models.get(which);
      int count = random.nextInt(pool.room() + 1);
      for (int i = 0; i < count; i++) {
        model.add(++record.startNs);
        records.set(i, record);
      }
      queue.add(records, 0, count, 0);

      int skipped = random.nextInt(model.size() + 1);
      int cursor = queue.remove(RecordPool.NONE, skipped, new boolean[skipped]);
      boolean[] chosen = new boolean[queue.peekAfter(cursor, records, random.nextInt(200))];
      for (int i = 0; i < chosen.length; i++) {
        chosen[i] = random.nextInt(4) > 0 && model.remove(Long.valueOf(records.startNs(i)));
      }
      queue.remove(cursor, chosen.length, chosen);

      List<Long> moved = model.subList(0, random.nextInt(model.size() + 1));
      queue.moveTo(queues.get(1 - which), moved.size());
      models.get(1 - which).addAll(moved);
      moved.clear();

      assertThat(IntStream.range(0, queue.peek(records, 200)).mapToObj(records::startNs).toList())
          .isEqualTo(model);
      assertThat(pool.room()).isEqualTo(200 - models.get(0).size() - models.get(1).size());
    }
  }
}
