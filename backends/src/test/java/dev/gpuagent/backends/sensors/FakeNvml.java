package dev.gpuagent.backends.sensors;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToIntFunction;

/** A library with one GPU. A function that it was not taught is not found. */
final class FakeNvml implements Nvml {
  static final UUID GPU_UUID = UUID.fromString("f0e1d2c3-b4a5-9687-7869-5a4b3c2d1e0f");
  static final String PCI_ADDRESS = "0000:3b:00.0";

  final List<String> calls = new ArrayList<>();
  final Map<String, ToIntFunction<Object[]>> functions = new HashMap<>();

  FakeNvml() {
    returns("nvmlInit_v2", SUCCESS);
    functions.put("nvmlDeviceGetHandleByUUID", a -> a[0].equals("GPU-" + GPU_UUID) ? SUCCESS : 6);
    functions.put("nvmlDeviceGetHandleByPciBusId_v2", a -> a[0].equals(PCI_ADDRESS) ? SUCCESS : 6);
    gives("nvmlDeviceGetArchitecture", 9);
    gives("nvmlDeviceGetPowerUsage", 250_500);
  }

  void returns(String function, int status) {
    functions.put(function, arguments -> status);
  }

  /** The function writes these numbers to its first array. */
  void gives(String function, Object... numbers) {
    functions.put(
        function,
        arguments -> {
          for (int i = 0; i < numbers.length; i++) {
            Array.set(firstArray(arguments), i, numbers[i]);
          }
          return SUCCESS;
        });
  }

  void givesText(String function, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    functions.put(
        function,
        arguments -> {
          System.arraycopy(bytes, 0, firstArray(arguments), 0, bytes.length);
          return SUCCESS;
        });
  }

  @Override
  public int call(String function, Object... arguments) {
    calls.add(function);
    return functions.getOrDefault(function, any -> FUNCTION_NOT_FOUND).applyAsInt(arguments);
  }

  private static Object firstArray(Object[] arguments) {
    return List.of(arguments).stream().filter(a -> a.getClass().isArray()).findFirst().get();
  }
}
