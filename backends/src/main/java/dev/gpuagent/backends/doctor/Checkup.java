package dev.gpuagent.backends.doctor;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Text;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.stream.Stream;

/** The lines of {@code doctor}. Each begins with the part of the machine that it is about. */
public record Checkup(PrintWriter out) {
  public void found(String part, String text) {
    out.printf("%-7s found    %s%n", part, Text.printable(text));
  }

  public void missing(String part, String text, String fix) {
    out.printf("%-7s missing  %s%n%-7s   fix:   %s%n", part, Text.printable(text), "", fix);
  }

  public static String describe(Device device) {
    return Stream.of(
            device.name(),
            device.details().get(Device.TYPE),
            device.architecture(),
            device.details().get("version"))
        .filter(Objects::nonNull)
        .collect(joining(", "));
  }
}
