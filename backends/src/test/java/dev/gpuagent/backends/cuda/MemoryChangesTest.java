package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.backends.DeviceMemory;
import dev.gpuagent.backends.cuda.MemoryChanges.Change;
import dev.gpuagent.model.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemoryChangesTest {
  private static final Device GPU = new Device(0, "H200", "NVIDIA", null, null, null, Map.of());
  private static final long SECOND = 1_000_000_000;

  private final List<Long> levels = new ArrayList<>();
  private final MemoryChanges changes =
      new MemoryChanges(new DeviceMemory(level -> levels.add(level.bytes())));

  @Test
  void aShiftOfTheClocksMappingSwapsNoNeighbours() {
    changes.add(new Change(GPU, 1, 10, 5000, 100));
    changes.add(new Change(null, 1, 0, 6000, 1100));
    changes.add(new Change(GPU, 1, 20, 4000, 2100));
    changes.applyUntil(SECOND);

    assertThat(levels).containsExactly(10L, 0L, 20L);
  }

  @Test
  void aClockThatIsSetBackSwapsNone() {
    changes.add(new Change(GPU, 1, 10, 0, 60 * SECOND));
    changes.add(new Change(null, 1, 0, SECOND / 10, SECOND));
    changes.applyUntil(SECOND);

    assertThat(levels).containsExactly(10L, 0L);
  }

  @Test
  void theOldestGoesFirstWhenTooManyWait() {
    for (int i = 1; i <= MemoryChanges.MAX_WAITING + 2; i++) {
      changes.add(new Change(GPU, i, i, i, i));
    }

    assertThat(levels).containsExactly(1L, 3L);
  }
}
