package dev.gpuagent.agent.options;

import java.util.Locale;

/** Durations and sizes as people type them. */
public final class Amounts {
  private static final long MAX = Long.MAX_VALUE / 4;

  private Amounts() {}

  /** A bare number is in seconds. Parts add up, as in 1m30s. */
  public static long nanoseconds(String text) throws BadOption {
    String[] parts = text.split("(?<=[a-zA-Z])\\s*(?=[\\d.])", -1);
    long sum = 0;
    for (String part : parts) {
      double scale =
          switch (unitOf(part)) {
            case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1e6;
            case "" -> parts.length == 1 ? 1e9 : Double.NaN;
            case "s", "sec", "secs", "second", "seconds" -> 1e9;
            case "m", "min", "mins", "minute", "minutes" -> 60e9;
            case "h", "hr", "hrs", "hour", "hours" -> 3600e9;
            case "d", "day", "days" -> 86_400e9;
            default -> Double.NaN;
          };
      sum =
          Math.min(MAX, sum + scaled(part, text, scale, "a duration such as 500ms, 30s or 1m30s"));
    }
    return sum;
  }

  static long bytes(String text) throws BadOption {
    double scale =
        switch (unitOf(text)) {
          case "", "b" -> 1;
          case "k", "kb", "kib" -> 1 << 10;
          case "m", "mb", "mib" -> 1 << 20;
          case "g", "gb", "gib" -> 1 << 30;
          case "t", "tb", "tib" -> 0x1p40;
          default -> Double.NaN;
        };
    return scaled(text, text, scale, "a size such as 100k, 512m or 2g");
  }

  static int count(String text) throws BadOption {
    boolean whole = unitOf(text).isEmpty() && !text.contains(".");
    return (int)
        Math.min(Integer.MAX_VALUE, scaled(text, text, whole ? 1 : Double.NaN, "a whole number"));
  }

  private static long scaled(String text, String typed, double scale, String expected)
      throws BadOption {
    double value;
    try {
      value = Double.parseDouble(text.substring(0, digitsOf(text))) * scale;
    } catch (NumberFormatException e) {
      value = Double.NaN;
    }
    if (Double.isNaN(value)) {
      throw new BadOption("'" + typed + "' is not " + expected);
    }
    return Math.min(MAX, (long) value);
  }

  private static String unitOf(String text) {
    return text.substring(digitsOf(text)).strip().toLowerCase(Locale.ROOT);
  }

  private static int digitsOf(String text) {
    int end = 0;
    while (end < text.length() && "0123456789.".indexOf(text.charAt(end)) >= 0) {
      end++;
    }
    return end;
  }
}
