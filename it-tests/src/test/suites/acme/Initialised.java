package acme;

import dev.gpuagent.it.suites.Device;
import org.junit.jupiter.api.Test;

class Initialised {
  static {
    Device.launch(5);
  }

  @Test
  void plain() {
    Device.launch(1);
  }
}
