package dev.gpuagent.instrumentation.calls;

/** How a binding spells a call of a C function in Java. */
public enum Convention {
  /** JOCL and JCuda: objects that hold handles, passed to a method whose name ends in Native. */
  OBJECTS,
  /** LWJGL: addresses, passed to a generic caller with the function's own address last. */
  ADDRESSES,
  /** A framework's instance methods, which show their receiver first, for native interception. */
  RECEIVER,
  /**
   * The methods of a source of ranges, which show the same, and null as a static one's receiver.
   * Their calls start no session, and have none.
   */
  RANGES;

  public String functionOf(String wrapper) {
    boolean unsafeForm = wrapper.startsWith("nc") || wrapper.startsWith("nnv");
    return this == ADDRESSES && unsafeForm ? wrapper.substring(1) : wrapper;
  }

  public boolean isNativeCall(String owner, String method) {
    return this == OBJECTS ? method.endsWith("Native") : owner.equals("org/lwjgl/system/JNI");
  }
}
