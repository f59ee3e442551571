package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Downcalls.words;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Asks OpenCL for too much, and dies. */
public final class ClShortageWithFfm {
  public static void main(String[] arguments) throws Throwable {
    Downcalls cl = new Downcalls("libOpenCL.so.1");
    MethodHandle kill = new Downcalls("libc.so.6").handle("raise", 1);
    MemorySegment out = words(0);
    cl.call("clGetPlatformIDs", 1, out.address(), 0);
    cl.call("clGetDeviceIDs", out.get(JAVA_LONG, 0), 0xFFFFFFFFL, 1, out.address(), 0);
    long context = cl.call("clCreateContext", 0, 1, out.address(), 0, 0, 0);
    // @held
    cl.handle("clCreateBuffer", 5).invoke(context, 1, 4096, 0, 0);
    // @failing
    cl.handle("clSVMAlloc", 4).invoke(context, 1, 1L << 40, 0);
    kill.invoke(9);
  }
}
