package acme;

import dev.gpuagent.it.suites.Device;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

class Many {
  @RepeatedTest(5000)
  void aTestWithANameOfTheLengthThatTestsOftenHave(RepetitionInfo repetition) {
    Device.launch(repetition.getCurrentRepetition() % 10 == 1 ? 1 : 0);
  }
}
