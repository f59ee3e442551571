package dev.gpuagent.instrumentation.ranges;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Knows which of a framework's methods run a test, and what that test is called. */
interface TestFramework {
  static List<TestFramework> all(Members members) {
    return List.of(
        new JUnitPlatform(members), new JUnit4(members), new TestNg(members), new Jmh(members));
  }

  /** Null unless the method is one of those. The class may be another framework's. */
  TestCall.@Nullable Naming namingOf(String className, Rewriter.Method method);
}
