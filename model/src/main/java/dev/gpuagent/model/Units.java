package dev.gpuagent.model;

import java.util.Locale;

/** Quantities as people read them: three digits and a unit. */
public final class Units {
  // Java 17 formats numbers for the locale US without loading any locale's data.
  private Units() {}

  public static String time(long nanoseconds) {
    return time((double) nanoseconds);
  }

  public static String time(double nanoseconds) {
    return scaled(nanoseconds, 1000, "ns", "us", "ms", "s");
  }

  /** For times that may be long, such as an age. */
  public static String longTime(double nanoseconds) {
    double minutes = nanoseconds / 60e9;
    if (minutes < 2) {
      return time(nanoseconds);
    }
    return minutes < 120
        ? Math.round(minutes) + " min"
        : minutes < 48 * 60
            ? Math.round(minutes / 60) + " h"
            : Math.round(minutes / 1440) + " days";
  }

  public static String bytes(long bytes) {
    return scaled((double) bytes, 1024, "B", "KiB", "MiB", "GiB", "TiB");
  }

  /** In the decimal units in which buses are rated. */
  public static String rate(double bytesPerSecond) {
    return scaled(bytesPerSecond, 1000, "B/s", "kB/s", "MB/s", "GB/s", "TB/s");
  }

  public static String joules(double joules) {
    return scaled(joules * 1000, 1000, "mJ", "J", "kJ", "MJ");
  }

  public static String watts(double watts) {
    return Math.round(watts) + " W";
  }

  public static String percent(long part, long whole) {
    return percent((double) part, (double) whole);
  }

  public static String percent(double part, double whole) {
    return String.format(Locale.US, "%.1f%%", whole > 0 ? 100 * part / whole : 0);
  }

  private static String scaled(double value, int step, String... units) {
    double scaled = value;
    int unit = 0;
    for (; Math.abs(scaled) >= 999.5 && unit < units.length - 1; unit++) {
      scaled /= step;
    }
    double size = Math.abs(scaled);
    int decimals =
        size >= 99.95 || (unit == 0 && size == Math.rint(size)) ? 0 : size >= 9.995 ? 1 : 2;
    return String.format(Locale.US, "%." + decimals + "f %s", scaled, units[unit]);
  }
}
