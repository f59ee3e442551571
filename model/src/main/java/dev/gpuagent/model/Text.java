package dev.gpuagent.model;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Pattern;

/** Words for people, safe to print. */
public final class Text {
  /** Control characters, line separators and the marks that reorder text. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");

  /** Stands for whatever came after a table was full. */
  public static final String OTHERS = "(others)";

  /** A UUID, an id of eight or more hexadecimal digits, or a decimal number. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\b\\p{XDigit}{8,}\\b|\\d+");

  private Text() {}

  /** What names have in common that differ only in a number: "step #" for "step 17". */
  public static String withoutNumbers(String name) {
    return NUMBER.matcher(name).replaceAll("#");
  }

  /** Spells out whatever a terminal would obey instead of showing. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }

  public static String counted(long count, String one, String many) {
    return count + " " + (count == 1 ? one : many);
  }

  public static String omitted(long operations) {
    return operations + " omitted: these operations are in the figures, but not on the timeline.";
  }

  /** Why something failed, without the file name that many exceptions give as their message. */
  public static String reason(Throwable failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder";
    } else if (failure instanceof AccessDeniedException) {
      return "permission denied";
    } else if (failure instanceof FileAlreadyExistsException exists) {
      return exists.getFile() + " is not a folder";
    } else if (failure instanceof FileSystemException problem && problem.getReason() != null) {
      return problem.getReason();
    }
    return requireNonNullElse(failure.getMessage(), failure.toString())
        .lines()
        .findFirst()
        .orElse("");
  }
}
