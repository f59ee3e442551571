package acme;

import dev.gpuagent.it.suites.Device;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Both tests are under way before either turns to the GPU. */
@ParameterizedClass
@ValueSource(ints = {1, 10})
class Together {
  private static final CyclicBarrier BOTH = new CyclicBarrier(2);

  @Parameter int times;

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void left() throws Exception {
    launchWithOther(2);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void right() throws Exception {
    launchWithOther(3);
  }

  private void launchWithOther(int launches) throws Exception {
    BOTH.await();
    Device.launch(launches * times);
    BOTH.await();
  }
}
