package dev.gpuagent.agent.remote;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * An answer. It waits in a system property, which the attach API lets the caller read.
 *
 * @param trace the file being written, or ""
 * @param warnings lines that precede the text
 */
public record Reply(boolean done, String trace, String text, String warnings) {
  private static final String PREFIX = "gpuagent.reply.";
  private static final int MAX_KEPT = 8;
  private static final Deque<String> KEPT = new ArrayDeque<>();

  public Reply(boolean done, String trace, String text) {
    this(done, trace, text, "");
  }

  public static Reply refusal(String text) {
    return new Reply(false, "", text);
  }

  /** Names the reply that follows when the recording started under this token has ended. */
  public static String endOf(String token) {
    return token + ".end";
  }

  /** Names the latest table of the top that was started under this token. */
  public static String tableOf(String token) {
    return token + ".table";
  }

  public void publish(String token) {
    synchronized (KEPT) {
      System.setProperty(
          PREFIX + token,
          done + "\0" + trace + "\0" + text + (warnings.isEmpty() ? "" : "\0" + warnings));
      KEPT.remove(PREFIX + token);
      KEPT.add(PREFIX + token);
      if (KEPT.size() > MAX_KEPT) {
        System.clearProperty(KEPT.remove());
      }
    }
  }

  public static @Nullable Reply find(Properties properties, String token) {
    String value = properties.getProperty(PREFIX + token);
    if (value == null) {
      return null;
    }
    String[] fields = value.split("\0", 4);
    return new Reply(
        Boolean.parseBoolean(fields[0]), fields[1], fields[2], fields.length > 3 ? fields[3] : "");
  }

  public static boolean anyIn(Properties properties) {
    return properties.stringPropertyNames().stream().anyMatch(name -> name.startsWith(PREFIX));
  }
}
