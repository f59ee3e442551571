package acme;

import dev.gpuagent.it.suites.Device;
import org.junit.jupiter.api.Test;

/** Nothing turns to the GPU before its test does. */
class First {
  @Test
  void loads() {
    // @loads
    Device.launch(3);
  }
}
