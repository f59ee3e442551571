package acme;

import org.junit.jupiter.api.Test;

class NoGpu {
  static final long STARTED = System.nanoTime();

  @Test
  void tellsWhatItFinds() throws Exception {
    dev.gpuagent.it.programs.NoGpu.main(new String[0]);
    new Throwable().printStackTrace(System.out);
  }
}
