package dev.gpuagent.instrumentation.ranges;

import static java.util.Objects.requireNonNull;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the objects of a library that the agent cannot link to, also on the module path. */
final class Members {
  private final Instrumentation instrumentation;

  /** By name. What a class lacks is empty. */
  private final ClassValue<Map<String, Optional<Method>>> methods = byClass();

  private final ClassValue<Map<String, Field>> fields = byClass();

  Members(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** Calls public methods in turn, each on the result of the last. None may give null. */
  Object get(Object start, String... getters) throws ReflectiveOperationException {
    Object value = start;
    for (String getter : getters) {
      Method method = getter(value.getClass(), getter);
      if (method == null) {
        throw new NoSuchMethodException(value.getClass().getName() + "." + getter + "()");
      }
      value = requireNonNull(method.invoke(value), getter);
    }
    return value;
  }

  /** The same, but null if one gives null, or is not in this version. */
  @Nullable Object find(Object start, String... getters) throws ReflectiveOperationException {
    Object value = start;
    for (int i = 0; i < getters.length && value != null; i++) {
      Method method = getter(value.getClass(), getters[i]);
      value = method == null ? null : method.invoke(value);
    }
    return value;
  }

  /** Calls a public method that has one parameter. */
  <T> @Nullable Object call(Object owner, String name, Class<T> type, T argument)
      throws ReflectiveOperationException {
    return opened(owner.getClass().getMethod(name, type)).invoke(owner, argument);
  }

  /** Also a private or an inherited one, under any of the names that it has had. */
  @Nullable Object field(Object owner, String... names) throws ReflectiveOperationException {
    return declared(owner.getClass(), names).get(owner);
  }

  @Nullable Object constant(Class<?> owner, String name) throws ReflectiveOperationException {
    return declared(owner, name).get(null);
  }

  /** Calls a static method of the type that a field is declared with. */
  @Nullable Object ofFieldsType(Object owner, String field, String getter)
      throws ReflectiveOperationException {
    return requireNonNull(getter(declared(owner.getClass(), field).getType(), getter), getter)
        .invoke(null);
  }

  private @Nullable Method getter(Class<?> type, String name) {
    Map<String, Optional<Method>> known = methods.get(type);
    Optional<Method> method = known.get(name);
    if (method == null) {
      try {
        method = Optional.of(opened(type.getMethod(name)));
      } catch (NoSuchMethodException absent) {
        method = Optional.empty();
      }
      known.put(name, method);
    }
    return method.orElse(null);
  }

  private Field declared(Class<?> owner, String... names) throws NoSuchFieldException {
    Map<String, Field> known = fields.get(owner);
    Field found = known.get(names[0]);
    for (Class<?> type = owner; found == null && type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (found == null && List.of(names).contains(field.getName())) {
          found = opened(field);
          known.put(names[0], found);
        }
      }
    }
    if (found == null) {
      throw new NoSuchFieldException(owner.getName() + "." + names[0]);
    }
    return found;
  }

  private static <T> ClassValue<Map<String, T>> byClass() {
    return new ClassValue<>() {
      @Override
      protected Map<String, T> computeValue(Class<?> type) {
        return new ConcurrentHashMap<>();
      }
    };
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
