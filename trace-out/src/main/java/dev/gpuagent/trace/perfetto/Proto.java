package dev.gpuagent.trace.perfetto;

/** Field numbers and enum values of Perfetto's protos, one class per message. */
final class Proto {
  static final int TRACE_PACKET = 1;

  /** Every interned entry has its id here, and most have their text in the next field. */
  static final int IID = 1;

  static final int TEXT = 2;

  private Proto() {}

  static final class Packet {
    static final int CLOCK_SNAPSHOT = 6;
    static final int TIMESTAMP = 8;
    static final int SEQUENCE_ID = 10;
    static final int TRACK_EVENT = 11;
    static final int INTERNED_DATA = 12;
    static final int SEQUENCE_FLAGS = 13;
    static final int SYSTEM_INFO = 45;
    static final int COMPRESSED_PACKETS = 50;
    static final int RENDER_STAGE = 53;
    static final int CLOCK_ID = 58;
    static final int DEFAULTS = 59;
    static final int TRACK_DESCRIPTOR = 60;
    static final int MACHINE_ID = 98;
    static final int GPU_INFO = 128;

    static final int STATE_CLEARED = 1;
    static final int SYSTEM_INFO_MACHINE_NAME = 17;

    private Packet() {}
  }

  static final class Clock {
    static final int SNAPSHOT_CLOCKS = 1;
    static final int SNAPSHOT_PRIMARY = 2;
    static final int ID = 1;
    static final int TIMESTAMP = 2;

    static final int REALTIME = 1;
    static final int MONOTONIC = 3;

    private Clock() {}
  }

  static final class Interned {
    static final int CATEGORIES = 1;
    static final int EVENT_NAMES = 2;
    static final int ANNOTATION_NAMES = 3;
    static final int FUNCTION_NAMES = 5;
    static final int FRAMES = 6;
    static final int CALLSTACKS = 7;
    static final int MAPPING_PATHS = 17;
    static final int SOURCE_PATHS = 18;
    static final int MAPPINGS = 19;
    static final int CONTEXTS = 23;
    static final int SPECIFICATIONS = 24;
    static final int STRING_VALUES = 29;
    static final int ARG_NAMES = 1001;

    static final int FRAME_FUNCTION = 2;
    static final int FRAME_MAPPING = 3;
    static final int FRAME_REL_PC = 4;
    static final int FRAME_SOURCE = 5;
    static final int FRAME_LINE = 6;
    static final int CALLSTACK_FRAMES = 2;
    static final int MAPPING_PATH = 7;
    static final int CONTEXT_PID = 2;
    static final int CONTEXT_API = 3;
    static final int SPECIFICATION_DESCRIPTION = 3;
    static final int SPECIFICATION_CATEGORY = 4;

    static final int API_OPENCL = 3;
    static final int API_CUDA = 4;
    static final int CATEGORY_COMPUTE = 2;

    private Interned() {}
  }

  static final class Track {
    static final int UUID = 1;
    static final int NAME = 2;
    static final int PROCESS = 3;
    static final int THREAD = 4;
    static final int PARENT = 5;
    static final int COUNTER = 8;

    static final int PID = 1;
    static final int TID = 2;
    static final int THREAD_NAME = 5;
    static final int PROCESS_NAME = 6;
    static final int COUNTER_UNIT_NAME = 6;

    private Track() {}
  }

  static final class TrackEvent {
    static final int CATEGORY = 3;
    static final int ANNOTATIONS = 4;
    static final int TYPE = 9;
    static final int NAME = 10;
    static final int TRACK = 11;
    static final int COUNTER_VALUE = 44;
    static final int CALLSTACK = 56;
    static final int GPU_CORRELATION = 3000;

    static final int SUBMITTED_EVENT = 1;
    static final int BEGIN = 1;
    static final int END = 2;
    static final int INSTANT = 3;
    static final int COUNTER = 4;

    private TrackEvent() {}
  }

  static final class Annotation {
    static final int NAME = 1;
    static final int INT = 4;
    static final int DOUBLE = 5;
    static final int STRING = 17;

    private Annotation() {}
  }

  static final class Gpu {
    static final int INFO_GPUS = 1;
    static final int NAME = 1;
    static final int VENDOR = 2;
    static final int MODEL = 3;
    static final int ARCHITECTURE = 4;
    static final int UUID = 5;
    static final int EXTRA_INFO = 6;
    static final int PCI_BDF = 7;

    static final int EXTRA_KEY = 1;
    static final int EXTRA_VALUE = 2;

    private Gpu() {}
  }

  static final class Stage {
    static final int EVENT_ID = 1;
    static final int DURATION = 2;
    static final int CONTEXT = 5;
    static final int GPU_ID = 11;
    static final int QUEUE = 13;
    static final int STAGE = 14;
    static final int LAUNCH = 21;

    static final int LAUNCH_GRID = 1;
    static final int LAUNCH_BLOCK = 2;
    static final int LAUNCH_ARGS = 3;
    static final int X = 1;
    static final int Y = 2;
    static final int Z = 3;
    static final int ARG_NAME = 1;
    static final int ARG_INT = 3;
    static final int ARG_STRING = 7;

    private Stage() {}
  }
}
