package dev.gpuagent.instrumentation.calls;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** A field of classes that are the program's, which is reached by its name. */
public final class NamedField extends ClassValue<Field> {
  private final String name;

  /** A binding's handles all inherit one field. Weak, so that their classes can be unloaded. */
  private volatile WeakReference<@Nullable Field> latest = new WeakReference<>(null);

  public NamedField(String name) {
    this.name = name;
  }

  public @Nullable Object in(Object owner) {
    try {
      return get(owner.getClass()).get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** For one of any whole number. */
  public long longIn(Object owner) {
    try {
      Field field = latest.get();
      if (field == null || !field.getDeclaringClass().isInstance(owner)) {
        field = get(owner.getClass());
        latest = new WeakReference<>(field);
      }
      return field.getLong(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Gives the owner. */
  Object set(Object owner, Object value) {
    try {
      get(owner.getClass()).set(owner, value);
      return owner;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected Field computeValue(Class<?> type) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw new IllegalStateException(type.getName() + " has no field " + name);
  }
}
