package dev.gpuagent.agent.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Device;
import io.opentelemetry.api.common.AttributeKey;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void noTwoDevicesHaveOneId() {
    UUID shared = new UUID(0, 1);
    List<Device> all =
        List.of(device(0, shared), device(1, shared), device(2, null), device(3, null));

    assertThat(all)
        .extracting(one -> Metrics.labelsOf(one, all).build().get(AttributeKey.stringKey("hw.id")))
        .containsExactly("GPU-" + shared, "GPU-" + shared + "-1", "GPU-2", "GPU-3");
  }

  private static Device device(int id, UUID uuid) {
    return new Device(id, "GPU", "Acme", null, uuid, null, Map.of());
  }
}
