package dev.gpuagent.instrumentation.ranges;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuagent.instrumentation.bytecode.Rewriter;
import dev.gpuagent.instrumentation.calls.Handler;
import java.lang.instrument.Instrumentation;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes each test, test class and benchmark a range that lies in no other. */
public final class TestRanges implements RangeSource {
  /** Of all versions. Each {@link TestFramework} picks its methods from them. */
  private static final Set<String> CLASSES =
      Set.of(
          "org/junit/platform/engine/support/hierarchical/NodeTestTask",
          "org/junit/jupiter/api/AssertTimeout",
          "org/junit/jupiter/api/AssertTimeoutPreemptively",
          "org/junit/jupiter/api/timeout/PreemptiveTimeoutUtils",
          "org/junit/runners/ParentRunner",
          "org/junit/internal/runners/statements/FailOnTimeout$CallableStatement",
          "org/junit/internal/runners/statements/FailOnTimeout$StatementThread",
          "junit/framework/TestResult",
          "org/testng/internal/ClassImpl",
          "org/testng/internal/FactoryMethod",
          "org/testng/internal/Invoker",
          "org/testng/internal/TestInvoker",
          "org/testng/internal/ConfigInvoker",
          "org/testng/internal/InvokeMethodRunnable",
          "org/testng/internal/invokers/TestInvoker",
          "org/testng/internal/invokers/ConfigInvoker",
          "org/testng/internal/invokers/InvokeMethodRunnable");

  /** How the annotations begin that mark a test class of JUnit's, or its base class. */
  private static final List<String> MARKS =
      List.of(
          "Lorg/junit/Test;",
          "Lorg/junit/Before",
          "Lorg/junit/jupiter/api/Test",
          "Lorg/junit/jupiter/api/Before",
          "Lorg/junit/jupiter/api/RepeatedTest;",
          "Lorg/junit/jupiter/params/ParameterizedTest;");

  private final Instrumentation instrumentation;
  private volatile boolean hasJUnit;
  private @Nullable List<TestFramework> frameworks;

  public TestRanges(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  @Override
  public boolean concerns(String className, byte @Nullable [] file) {
    if (className.startsWith("org/junit/")) {
      hasJUnit = true;
      return CLASSES.contains(className);
    }
    return CLASSES.contains(className)
        || className.endsWith(Jmh.GENERATED)
        || (hasJUnit && file != null && isTestWithInitialiser(file));
  }

  @Override
  public @Nullable Handler handlerOf(String className, Rewriter.Method method) {
    if (!concerns(className, null)) {
      // JUnit has it run in whichever test comes first, and the order may change.
      String name = className.replace('/', '.');
      return method.name().equals("<clinit>") ? new TestCall(arguments -> name) : null;
    }
    for (TestFramework framework : frameworks()) {
      TestCall.Naming naming = framework.namingOf(className, method);
      if (naming != null) {
        return new TestCall(naming);
      }
    }
    return null;
  }

  private synchronized List<TestFramework> frameworks() {
    if (frameworks == null) {
      frameworks = TestFramework.all(new Members(instrumentation));
    }
    return frameworks;
  }

  private static boolean isTestWithInitialiser(byte[] file) {
    String text = new String(file, ISO_8859_1);
    if (text.contains("Lorg/junit/") && text.contains("<clinit>")) {
      for (String mark : MARKS) {
        if (text.contains(mark)) {
          return true;
        }
      }
    }
    return false;
  }
}
