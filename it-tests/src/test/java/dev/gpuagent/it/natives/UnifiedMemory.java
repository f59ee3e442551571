package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Pointers.raw;

import com.sun.jna.Function;
import com.sun.jna.Pointer;

/** Uses Intel's unified shared memory on a profiling queue, and prints its events' own times. */
public final class UnifiedMemory {
  static final long BYTES = 1 << 20;

  public static void main(String[] arguments) {
    Pointers pointers = new Pointers();
    long queue = raw(pointers.queue);
    long context = pointers.context();
    Stage.awaitStart();
    long gpu = pointers.device();
    Function onDevice = pointers.get("clDeviceMemAllocINTEL");
    Function onBoth = pointers.get("clSharedMemAllocINTEL");
    Function onHost = pointers.get("clHostMemAllocINTEL");
    // @device
    long device = onDevice.invokeLong(new Object[] {context, gpu, null, BYTES, 0, null});
    // @shared
    long shared = onBoth.invokeLong(new Object[] {context, null, null, 2 * BYTES, 0, null});
    // @host
    long host = onHost.invokeLong(new Object[] {context, null, 4 * BYTES, 0, null});
    Function fill = pointers.get("clEnqueueMemFillINTEL");
    Function copy = pointers.get("clEnqueueMemcpyINTEL");
    Function migrate = pointers.get("clEnqueueMigrateMemINTEL");
    long[] event = new long[1];
    // @fill
    fill.invokeInt(new Object[] {queue, device, new byte[] {7}, 1L, BYTES, 0, null, event});
    printTime(pointers, "fill", event[0]);
    // @copy
    copy.invokeInt(new Object[] {queue, 1, host, device, BYTES / 2, 0, null, event});
    printTime(pointers, "copy", event[0]);
    // @migrate
    migrate.invokeInt(new Object[] {queue, shared, BYTES / 4, 1L, 0, null, null});
    pointers.cl.finish(pointers.queue);
    pointers.call("clMemFreeINTEL", context, device);
    pointers.call("clMemBlockingFreeINTEL", context, shared);
    System.out.println("result " + new Pointer(host).getByte(BYTES / 2 - 1));
    pointers.call("clMemFreeINTEL", context, host);
    // @kept
    onDevice.invokeLong(new Object[] {context, gpu, null, BYTES, 0, null});
  }

  private static void printTime(Pointers pointers, String name, long event) {
    pointers.cl.finish(pointers.queue);
    String query = "clGetEventProfilingInfo";
    System.out.println(
        name + " " + (pointers.ask(query, event, 0x1283) - pointers.ask(query, event, 0x1282)));
  }
}
