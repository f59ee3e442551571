package dev.gpuagent.backends.sensors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.OutOfMemory.InUse;
import org.junit.jupiter.api.Test;

class NvmlMemoryTest {
  private static final long OWN = ProcessHandle.current().pid();
  private static final long OTHER = OWN + 1;

  @Test
  void thisProcessIsFoundByItsIdOrAsTheOnlyOne() throws SensorException {
    assertThat(usage(OTHER, 70, OWN, 20)).isEqualTo(new InUse(100, 20L));
    assertThat(usage(OTHER, 70)).isEqualTo(new InUse(100, 70L));
  }

  @Test
  void itsShareIsNotKnownAmongTheHostsIdsOrWithoutBytes() throws SensorException {
    assertThat(usage(OTHER, 70, OTHER + 1, 20)).isEqualTo(new InUse(100, null));
    assertThat(usage(OWN, -1)).isEqualTo(new InUse(100, null));
    assertThat(usage()).isEqualTo(new InUse(100, null));
  }

  /** Takes the id and the bytes of each process. */
  private static InUse usage(long... processes) throws SensorException {
    Nvml nvml =
        (function, arguments) -> {
          if (function.contains("MemoryInfo")) {
            ((long[]) arguments[1])[4] = 100;
            return Nvml.SUCCESS;
          }
          ((int[]) arguments[1])[0] = processes.length / 2;
          for (int i = 0; i < processes.length / 2; i++) {
            System.arraycopy(processes, 2 * i, arguments[2], 3 * i, 2);
          }
          return Nvml.SUCCESS;
        };
    return NvmlMemory.usage(nvml, 0);
  }
}
