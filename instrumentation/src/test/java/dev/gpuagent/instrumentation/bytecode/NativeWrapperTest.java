package dev.gpuagent.instrumentation.bytecode;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeWrapperTest {
  @ParameterizedTest
  @ValueSource(classes = {Least.class, Rich.class, Declared.class})
  void aClassKeepsItsSerialVersion(Class<?> original) throws IOException {
    Class<?> changed = wrapped(original);

    assertThat(changed.getDeclaredMethods())
        .filteredOn(method -> method.getName().equals("run"))
        .singleElement()
        .matches(method -> !Modifier.isNative(method.getModifiers()));
    assertThat(ObjectStreamClass.lookup(changed).getSerialVersionUID())
        .isEqualTo(ObjectStreamClass.lookup(original).getSerialVersionUID());
  }

  @Test
  void leavesAClassWithoutTheMethodAlone() throws IOException {
    assertThat(NativeWrapper.rewrite(fileOf(Rich.class), "other"::equals)).isNull();
  }

  private static Class<?> wrapped(Class<?> type) throws IOException {
    byte[] file = requireNonNull(NativeWrapper.rewrite(fileOf(type), "run"::equals));
    return new ClassLoader(null) {
      Class<?> define() {
        return defineClass(type.getName(), file, 0, file.length);
      }
    }.define();
  }

  private static byte[] fileOf(Class<?> type) throws IOException {
    try (InputStream in =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return requireNonNull(in).readAllBytes();
    }
  }

  @SuppressWarnings("serial")
  static class Least implements Serializable {
    native void run();
  }

  @SuppressWarnings({"serial", "unused"})
  protected abstract static class Rich implements Serializable, Cloneable, Comparable<Rich> {
    static final List<String> SHARED = List.of();
    private static int count;
    protected volatile long zeta;
    private transient int skipped;
    private int alpha;

    Rich() {}

    public Rich(String name) {}

    private Rich(int hidden) {}

    public static synchronized native long run(String text, int... numbers);

    abstract void overloaded(List<String> list);

    abstract void overloaded(int number);

    private void hidden() {}

    @Override
    public int compareTo(Rich other) {
      return 0;
    }
  }

  static final class Declared implements Serializable {
    private static final long serialVersionUID = 42;

    native void run();
  }
}
