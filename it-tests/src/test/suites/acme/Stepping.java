package acme;

import dev.gpuagent.it.suites.Device;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** Each test waits for a line of input. */
class Stepping {
  @RepeatedTest(4)
  void step(RepetitionInfo repetition) throws Exception {
    Device.launch(0);
    System.out.println("in step " + repetition.getCurrentRepetition());
    System.in.read();
    Device.launch(repetition.getCurrentRepetition());
  }
}
