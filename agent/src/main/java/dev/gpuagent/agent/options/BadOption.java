package dev.gpuagent.agent.options;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** An option that cannot be used. The message names it and says why. */
public final class BadOption extends Exception {
  private static final long serialVersionUID = 1;

  BadOption(String message) {
    super(message);
  }

  static BadOption unknown(String typed, List<String> valid) {
    if (typed.contains(".") || typed.contains("/") || typed.contains("\\")) {
      return new BadOption(
          "unknown option '"
              + typed
              + "': a value follows its name, as in file=PATH or app=a,app=b, and one with a comma"
              + " needs double quotes");
    }
    return new BadOption(misspelled(typed, valid));
  }

  /** For a message about a path; "" unless the JVM knows only ASCII. */
  public static String localeHint() {
    return System.getProperty("sun.jnu.encoding", "").matches("ANSI_X3.4-1968|US-ASCII")
        ? " (this JVM's locale knows only ASCII: for other letters in a path, set LC_ALL=C.UTF-8)"
        : "";
  }

  /** Whether the JVM could not read the name of its own working folder. */
  public static boolean isFolderUnreadable() {
    return System.getProperty("user.dir", "").contains("\uFFFD");
  }

  public static String misspelled(String typed, Collection<String> valid) {
    String nearest =
        Collections.min(
            valid,
            Comparator.comparing(
                    (String name) -> LevenshteinDistance.getDefaultInstance().apply(name, typed))
                .thenComparing(name -> Math.abs(name.length() - typed.length())));
    return "unknown option '" + typed + "': did you mean '" + nearest + "'?";
  }
}
