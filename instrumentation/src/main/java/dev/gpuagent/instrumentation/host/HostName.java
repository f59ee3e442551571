package dev.gpuagent.instrumentation.host;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;

/**
 * The machine's name. InetAddress would ask the name service, which can take seconds, and fix the
 * network's system properties before the program sets them.
 */
public final class HostName {
  private static final int MAX_LENGTH = 256;
  private static final int DNS_HOST_NAME = 1;

  private HostName() {}

  public static String get() {
    String name = Platform.isWindows() ? onWindows() : onUnix();
    return name.isEmpty() ? "localhost" : name;
  }

  private static String onUnix() {
    byte[] name = new byte[MAX_LENGTH + 1];
    NativeLibrary.getProcess()
        .getFunction("gethostname")
        .invokeInt(new Object[] {name, (long) MAX_LENGTH});
    return Native.toString(name, "UTF-8");
  }

  private static String onWindows() {
    char[] name = new char[MAX_LENGTH + 1];
    NativeLibraries.open("kernel32")
        .getFunction("GetComputerNameExW")
        .invokeInt(new Object[] {DNS_HOST_NAME, name, new int[] {MAX_LENGTH}});
    return Native.toString(name);
  }
}
