package dev.gpuagent.backends.cuda;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** The CUPTI functions that the agent calls. */
final class Cupti {
  static final int SUCCESS = 0;

  /** The kind of external id that is left for tools like this one. */
  static final int CUSTOM_ID = 3;

  static final int FLUSH_COMPLETE = 0;
  static final int FLUSH_FORCED = 1;

  private Cupti() {}

  static void link(NativeLibrary library) {
    Native.register(Cupti.class, library);
  }

  static native int cuptiGetVersion(int[] version);

  static native int cuptiGetResultString(int result, long[] text);

  static native int cuptiGetTimestamp(long[] timestamp);

  static native int cuptiSubscribe(long[] subscriber, long callback, long data);

  static native int cuptiUnsubscribe(long subscriber);

  static native int cuptiEnableCallback(int on, long subscriber, int domain, int id);

  static native int cuptiActivitySetAttribute(int attribute, long[] size, byte[] value);

  static native int cuptiActivityRegisterCallbacks(long request, long complete);

  static native int cuptiActivityEnable(int kind);

  static native int cuptiActivityDisable(int kind);

  static native int cuptiActivityFlushAll(int flags);

  static native int cuptiActivityGetNumDroppedRecords(long context, int stream, long[] count);
}
