package dev.gpuagent.model;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.HexFormat;

/** Words for people, safe to print. */
public final class Text {
  /** Stands for whatever came after a table was full. */
  public static final String OTHERS = "(others)";

  /** Stands for the numbers in names that were folded into one. */
  public static final String ANY_NUMBER = "(n)";

  /** Precedes the hash at the end of a text that was too long. */
  public static final String CUT = "... #";

  private static final int ID_DIGITS = 8;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private Text() {}

  /**
   * What names have in common that differ only in a number: "step (n)" for "step 17". A word that
   * begins with eight hexadecimal digits is a number too, with any more of them that hyphens join
   * to it, as in a UUID.
   */
  public static String withoutNumbers(String name) {
    StringBuilder plain = null;
    int copied = 0;
    for (int at = 0; at < name.length(); at++) {
      int end = endOfNumber(name, at);
      if (end > at) {
        plain =
            (plain == null ? new StringBuilder() : plain)
                .append(name, copied, at)
                .append(ANY_NUMBER);
        copied = end;
        at = end;
      }
    }
    return plain == null ? name : plain.append(name, copied, name.length()).toString();
  }

  private static int endOfNumber(String name, int from) {
    int end =
        from > 0 && Character.isLetterOrDigit(name.charAt(from - 1))
            ? from
            : endOfDigits(name, from, 16);
    if (end - from < ID_DIGITS) {
      return endOfDigits(name, from, 10);
    }
    while (name.startsWith("-", end) && endOfDigits(name, end + 1, 16) > end + 4) {
      end = endOfDigits(name, end + 1, 16);
    }
    return end;
  }

  private static int endOfDigits(String name, int from, int radix) {
    int end = from;
    while (end < name.length() && Character.digit(name.charAt(end), radix) >= 0) {
      end++;
    }
    return end;
  }

  /** Spells out whatever a terminal would obey instead of showing. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      char each = text.charAt(at);
      shown.append(
          isObeyed(each) ? "\\u" + HexFormat.of().toHexDigits(each) : String.valueOf(each));
    }
    return shown.toString();
  }

  /** Control characters, line separators and the marks that reorder text. */
  private static boolean isObeyed(char each) {
    return Character.isISOControl(each)
        || (each >= 0x2028 && each <= 0x202E)
        || (each >= 0x2066 && each <= 0x2069);
  }

  /** A text that is too long ends in a hash of the whole, so that different ones stay so. */
  public static String cut(String text, int length) {
    if (text.length() <= length) {
      return text;
    }
    String end = CUT + hash(text);
    return head(text, length - end.length()) + end;
  }

  /** The first characters of a longer text, without half of a surrogate pair. */
  public static String head(String text, int length) {
    return text.substring(0, Character.isLowSurrogate(text.charAt(length)) ? length - 1 : length);
  }

  /** Sixteen hexadecimal digits. No digest: that would fix the program's security providers. */
  public static String hash(String text) {
    return HexFormat.of().toHexDigits(hash(1, text) * GOLDEN_RATIO);
  }

  /** Traces hold ids that are made with it, so it never changes. */
  public static long hash(long seed, String text) {
    long hash = seed;
    for (int i = 0; i < text.length(); i++) {
      hash = Long.rotateLeft((hash ^ text.charAt(i)) * GOLDEN_RATIO, 29);
    }
    return hash;
  }

  public static String counted(long count, String one, String many) {
    return count + " " + (count == 1 ? one : many);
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
