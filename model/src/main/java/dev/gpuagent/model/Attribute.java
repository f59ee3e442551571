package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A named number or text on a call or an operation. It is a number when {@code text} is null. */
public record Attribute(String name, long number, @Nullable String text) {
  /** On a call: the size of what it allocated or released. */
  public static final String BYTES = "bytes";

  /** On a call: the address or handle of what it allocated or released. */
  public static final String ADDRESS = "address";

  /** On a call: a hash of the code that it compiled. */
  public static final String SOURCE_HASH = "source_hash";

  /** On a call: the number of the innermost instance that it counts in. */
  public static final String INSTANCE = "instance";

  /** On a call that is no wait itself: for how long it waited for the device. */
  public static final String SYNCHRONIZING = "synchronizing_ns";

  /** On a copy: the kind of memory at either end. */
  public static final String SOURCE_MEMORY = "source_memory";

  public static final String DESTINATION_MEMORY = "destination_memory";

  /** Marks a call that copies and returns only when the copy is done. */
  public static final Attribute BLOCKING = of("blocking", 1);

  public static Attribute of(String name, long number) {
    return new Attribute(name, number, null);
  }

  public static Attribute of(String name, String text) {
    return new Attribute(name, 0, text);
  }

  public static List<Attribute> withInstance(List<Attribute> attributes, long number) {
    List<Attribute> all = new ArrayList<>(attributes);
    all.add(of(INSTANCE, number));
    return all;
  }

  public static @Nullable Attribute find(List<Attribute> attributes, String name) {
    for (int i = 0; i < attributes.size(); i++) {
      if (attributes.get(i).name.equals(name)) {
        return attributes.get(i);
      }
    }
    return null;
  }
}
