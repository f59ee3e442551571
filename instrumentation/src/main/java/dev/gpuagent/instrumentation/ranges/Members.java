package dev.gpuagent.instrumentation.ranges;

import static java.util.Objects.requireNonNull;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the objects of a library that the agent cannot link to, also on the module path. */
final class Members {
  private final Instrumentation instrumentation;

  Members(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** Calls public methods in turn, each on the result of the last. None may give null. */
  Object get(Object start, String... getters) throws ReflectiveOperationException {
    Object value = start;
    for (String getter : getters) {
      value = requireNonNull(opened(value.getClass().getMethod(getter)).invoke(value), getter);
    }
    return value;
  }

  /** The same, but null if one gives null, or is not in this version. */
  @Nullable Object find(Object start, String... getters) throws ReflectiveOperationException {
    Object value = start;
    try {
      for (int i = 0; i < getters.length && value != null; i++) {
        value = opened(value.getClass().getMethod(getters[i])).invoke(value);
      }
      return value;
    } catch (NoSuchMethodException absent) {
      return null;
    }
  }

  @Nullable Object lookUp(Object owner, String getter, String key)
      throws ReflectiveOperationException {
    Method method = owner.getClass().getMethod(getter, String.class);
    return opened(method).invoke(owner, key);
  }

  /** Also a private or an inherited one, under any of the names that it has had. */
  @Nullable Object field(Object owner, String... names) throws ReflectiveOperationException {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (List.of(names).contains(field.getName())) {
          return opened(field).get(owner);
        }
      }
    }
    throw new NoSuchFieldException(owner.getClass().getName() + "." + names[0]);
  }

  private <T extends AccessibleObject & Member> T opened(T member) {
    if (!member.trySetAccessible()) {
      Class<?> owner = member.getDeclaringClass();
      instrumentation.redefineModule(
          owner.getModule(),
          Set.of(),
          Map.of(),
          Map.of(owner.getPackageName(), Set.of(Members.class.getModule())),
          Set.of(),
          Map.of());
      member.setAccessible(true);
    }
    return member;
  }
}
