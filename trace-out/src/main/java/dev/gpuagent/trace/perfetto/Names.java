package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.OperationKind;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names that our traces use inside Perfetto's format. Released ones never change. */
final class Names {
  static final int FORMAT_VERSION = 3;

  /** Only a folded part needs more, so earlier releases still read the others. */
  static final int UNFOLDED_FORMAT_VERSION = 2;

  // Categories, besides one for each kind of call.
  static final String HEADER = "recording";
  static final String END = "end";
  static final String RANGE = "range";
  static final String GC = "gc";
  static final String LOSS = "loss";
  static final String SENSOR = "sensor";
  static final String ENERGY = "energy";
  static final String TOTALS = "totals";
  static final String CALL_TOTALS = "call_totals";
  static final String OMITTED = "omitted";
  static final String SAMPLE = "sample";
  static final String INSTANCE = "instance";
  static final String INSTANCE_TOTALS = "instance_totals";
  static final String STORED_ENERGY = "stored_energy";

  // Annotations and arguments.
  static final String FORMAT = "gpuagent_format";
  static final String AGENT_VERSION = "gpuagent_version";
  static final String KEY = "key";
  static final String PART = "part";
  static final String LAST_PART = "last_part";
  static final String PID = "pid";
  static final String HOST = "host";
  static final String PROCESS = "process";
  static final String MERGE_SHIFT = "merge_shift_ns";
  static final String WALL_CLOCK_OFFSET = "wall_clock_offset_ns";
  static final String APP = "app";
  static final String SKIP = "skip";
  static final String COMPLETE = "complete";
  static final String CALL_SITE = "call_site";
  static final String GPU_NS = "gpu_ns";
  static final String HOST_NS = "host_ns";
  static final String OPERATION = "operation";
  static final String THREAD = "thread";
  static final String THREAD_ID = "tid";
  static final String WEIGHT_NS = "weight_ns";
  static final String SPAN_NS = "span_ns";
  static final String ID = "id";
  static final String ERROR = "error";
  static final String SPARK_APPLICATION = "spark_application";
  static final String SPARK_STAGE = "spark_stage";
  static final String SPARK_TASK = "spark_task";
  static final String REASON = "reason";
  static final String COUNT = "count";
  static final String GPU = "gpu";
  static final String KIND = "kind";
  static final String TIMING = "timing";
  static final String INSTANT_WINDOW = "instant_window_ns";
  static final String AVERAGE_WINDOW = "average_window_ns";
  static final String JOULES = "energy_j";
  static final String ERROR_JOULES = "energy_error_j";
  static final String IDLE_JOULES = "idle_j";
  static final String OTHER_JOULES = "other_j";
  static final String MEASURED_NS = "measured_ns";
  static final String UNSETTLED_NS = "unsettled_ns";
  static final String SOURCE = "source";
  static final String NOTES = "notes";

  static final String ALLOCATED_MEMORY = "allocated memory";
  static final Pattern COUNTER_TRACK = Pattern.compile("GPU (\\d{1,4}) (.+)");

  private static final Map<String, OperationKind> OPERATION_KINDS = index(OperationKind.class);

  private Names() {}

  static OperationKind operationKind(String label) {
    return OPERATION_KINDS.getOrDefault(label, OperationKind.OTHER);
  }

  static String counterTrack(Device device, String label) {
    return "GPU " + device.id() + " " + label;
  }

  static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** The constants of an enum under their names in a trace. */
  static <E extends Enum<E>> Map<String, E> index(Class<E> type) {
    return Arrays.stream(type.getEnumConstants())
        .collect(Collectors.toMap(Names::of, Function.identity()));
  }
}
