package acme;

import dev.gpuagent.it.suites.Device;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

public class NgFactory {
  @Factory
  public Object[] make() {
    Device.launch(1);
    return new Object[] {new Made(2), new Made(3)};
  }

  public static class Made {
    private final int launches;

    Made(int launches) {
      this.launches = launches;
    }

    @Test
    public void plain() {
      Device.launch(launches);
    }
  }
}
