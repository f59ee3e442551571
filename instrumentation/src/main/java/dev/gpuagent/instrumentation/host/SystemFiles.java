package dev.gpuagent.instrumentation.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads the small text files of /proc, /sys and /etc. */
public final class SystemFiles {
  private SystemFiles() {}

  /** A channel would fix java.net.preferIPv4Stack, and fail on a thread that was interrupted. */
  public static String read(File file) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (InputStream in = new FileInputStream(file)) {
      in.transferTo(text);
    }
    return text.toString(UTF_8);
  }
}
