package dev.gpuagent.it.natives;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.util.HashMap;
import java.util.Map;
import org.jocl.NativePointerObject;

/** Calls extensions' functions through JNA, beside any binding. It keeps each pointer. */
final class Pointers {
  final OpenCl cl = OpenCl.open();
  final Object queue = cl.queue(Long.getLong("queue", 0));

  private final NativeLibrary loader = NativeLibrary.getInstance("libOpenCL.so.1");
  private final Map<String, Function> kept = new HashMap<>();

  static long raw(Object handle) {
    return handle instanceof NativePointerObject object ? object.getNativePointer() : (long) handle;
  }

  Function get(String name) {
    return kept.computeIfAbsent(name, unused -> Function.getFunction(find(name)));
  }

  Function core(String name) {
    return loader.getFunction(name);
  }

  int call(String name, Object... arguments) {
    return get(name).invokeInt(arguments);
  }

  long make(String name, Object... arguments) {
    return get(name).invokeLong(arguments);
  }

  long context() {
    return ask("clGetCommandQueueInfo", raw(queue), 0x1090);
  }

  long device() {
    return ask("clGetCommandQueueInfo", raw(queue), 0x1091);
  }

  long ask(String function, long object, int name) {
    long[] answer = new long[1];
    core(function).invokeInt(new Object[] {object, name, 8L, answer, null});
    return answer[0];
  }

  private Pointer find(String name) {
    Object[] request = {ask("clGetDeviceInfo", device(), 0x1031), name};
    String linked = System.getProperty("linked");
    if (linked != null) {
      return NativeLibrary.getInstance(linked).getFunction("find").invokePointer(request);
    }
    return Boolean.getBoolean("older")
        ? core("clGetExtensionFunctionAddress").invokePointer(new Object[] {name})
        : core("clGetExtensionFunctionAddressForPlatform").invokePointer(request);
  }
}
