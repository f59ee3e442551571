package dev.gpuagent.backends.cuda;

import com.sun.jna.Function;
import dev.gpuagent.backends.HandleCache;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Geometry;
import java.util.ArrayList;
import java.util.List;

/** What cuFuncGetAttribute tells of the launched functions. cuda_calls.c asks it for the hooks. */
final class Functions {
  private static final int SHARED_BYTES = 1;
  private static final int LOCAL_BYTES = 3;
  private static final int REGISTERS = 4;

  private final HandleCache<List<Attribute>> cache = new HandleCache<>(1024);

  /**
   * Of a function or a library's kernel that a launch has just taken. Empty if it tells nothing.
   */
  List<Attribute> attributesOf(long function) {
    List<Attribute> known = cache.get(function);
    if (known == null) {
      known = ask(function);
      known = known.isEmpty() ? ask(functionOfKernel(function)) : known;
      cache.put(function, known);
    }
    return known;
  }

  /** A new module's functions may get the handles of an earlier one's. */
  void forget() {
    cache.clear();
  }

  private static List<Attribute> ask(long function) {
    List<Attribute> attributes = new ArrayList<>();
    add(Geometry.REGISTERS, REGISTERS, function, attributes);
    add(Geometry.STATIC_SHARED, SHARED_BYTES, function, attributes);
    add(Geometry.LOCAL, LOCAL_BYTES, function, attributes);
    return attributes;
  }

  private static void add(String name, int attribute, long function, List<Attribute> attributes) {
    int[] value = new int[1];
    if (function != 0 && Driver.cuFuncGetAttribute(value, attribute, function) == Driver.SUCCESS) {
      attributes.add(Attribute.of(name, value[0]));
    }
  }

  private static long functionOfKernel(long kernel) {
    Function query = NativeLibraries.optional(Driver.link(), "cuKernelGetFunction");
    long[] function = new long[1];
    return query != null && query.invokeInt(new Object[] {function, kernel}) == Driver.SUCCESS
        ? function[0]
        : 0;
  }
}
