package dev.gpuagent.instrumentation.host;

import com.sun.jna.Native;
import com.sun.jna.Platform;

/**
 * The machine's name. InetAddress would ask the name service, which can take seconds, and fix the
 * network's system properties before the program sets them.
 */
public final class HostName {
  private static final int LENGTH = 256;
  private static final int DNS_HOST_NAME = 1;

  private HostName() {}

  public static String get() {
    char[] wide = new char[LENGTH + 1];
    byte[] narrow = new byte[LENGTH + 1];
    if (Platform.isWindows()) {
      NativeLibraries.system("GetComputerNameExW", DNS_HOST_NAME, wide, new int[] {LENGTH});
    } else {
      NativeLibraries.system("gethostname", narrow, (long) LENGTH);
    }
    String name = Platform.isWindows() ? Native.toString(wide) : Native.toString(narrow, "UTF-8");
    return name.isEmpty() ? "localhost" : name;
  }
}
