package dev.gpuagent.backends;

import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.Device;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A GPU API. All that is particular to one lies in its package, and the agent's {@code GpuApis}
 * lists it.
 *
 * <p>Every JVM with the agent asks for the names, so they must load no other class of the API's.
 */
public interface GpuApi {
  /** As users know it. */
  String name();

  List<Binding> bindings();

  /** The frameworks that only native interception can see, by how their class names begin. */
  default Map<String, String> frameworks() {
    return Map.of();
  }

  /** Whether that class of a binding looks up functions that only native interception can see. */
  default boolean handsOutPointers(String className) {
    return false;
  }

  /** How the files of its loaders and drivers begin. The first is in every program that uses it. */
  default List<String> libraries() {
    return List.of();
  }

  /** Takes a process's /proc/PID/maps. */
  default boolean isLoadedIn(String mappings) {
    return !libraries().isEmpty() && mappings.contains("/" + libraries().get(0));
  }

  /**
   * Its table of functions: what to do around one that a binding's class calls, or null for
   * nothing.
   */
  @Nullable Handler handlerOf(String className, String function);

  /**
   * What to do around a method of the option {@code hook}; null if this API cannot tell its work.
   */
  default @Nullable Handler hookHandler(boolean wrapsNative) {
    return null;
  }

  /** What to ask {@link Backend#hook} for, given what {@code LibraryListener.start} has found. */
  default int toHookAtOnce(int found) {
    return 0;
  }

  /**
   * Its part of a new recording, which registers its devices, and gives the recorder a timer that
   * completes its records.
   */
  Backend newBackend(Context context);

  /** For {@code doctor}: starts the driver as a recording would, and gives the devices. */
  List<Device> check(Map<String, String> options, Checkup checkup);

  /**
   * What an API gets of a recording.
   *
   * @param api its place among the recording's APIs
   * @param options those that only one API understands, by name
   */
  record Context(
      int api,
      Recorder recorder,
      Devices devices,
      MemoryFailures failures,
      Map<String, String> options,
      Log log) {
    /** Has the timer complete the API's records, in the place of any that did. */
    public void timeWith(DeviceTimer timer) {
      recorder.add(api, timer);
    }

    /** Gives a device its id. */
    public Device register(Device found) {
      return devices.register(found, api);
    }
  }
}
