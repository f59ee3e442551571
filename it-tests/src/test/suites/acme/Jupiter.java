package acme;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.suites.Device;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Has only what JUnit 5.3 does. */
class Jupiter {
  private static GpuRange aroundAll;

  @BeforeAll
  static void beforeAll() {
    aroundAll = GpuRange.open("around all");
    Device.launch(1);
  }

  @AfterAll
  static void afterAll() {
    aroundAll.close();
    Device.launch(2);
  }

  Jupiter() {
    Device.launch(100);
  }

  @BeforeEach
  void before() {
    Device.launch(10);
  }

  @AfterEach
  void after() {
    Device.launch(10);
  }

  @Test
  void plain() {
    // @plain
    Device.launch(1);
    try (GpuRange inner = GpuRange.open("inner")) {
      Device.launch(2);
    }
  }

  @Test
  void fails() {
    GpuRange.open("never closed");
    Device.launch(4);
    throw new AssertionError("as planned");
  }

  @Test
  void overloaded() {
    Device.launch(5);
  }

  @Test
  void overloaded(TestInfo info) {
    Device.launch(6);
  }

  @Test
  void timed() {
    Assertions.assertTimeoutPreemptively(Duration.ofMinutes(5), () -> Device.launch(7));
  }

  static Stream<Object> objects() {
    Device.launch(8);
    return Stream.of(new Object(), new Object());
  }

  @ParameterizedTest
  @MethodSource("objects")
  void each(Object argument) {
    Device.launch(1);
  }

  @RepeatedTest(2)
  void again() {
    Device.launch(2);
  }

  @TestFactory
  List<DynamicNode> made() {
    return List.of(
        DynamicTest.dynamicTest("at " + System.nanoTime(), () -> Device.launch(3)),
        DynamicContainer.dynamicContainer(
            "more", List.of(DynamicTest.dynamicTest("one", () -> Device.launch(4)))));
  }

  @Nested
  class Inner {
    @Test
    void plain() {
      Device.launch(9);
    }
  }

  @Nested
  @Disabled
  class Skipped {
    @Test
    void plain() {
      Device.launch(1);
    }
  }
}
