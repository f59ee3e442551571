import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Multiprocessor;
import dev.gpuagent.model.Occupancy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Answers the questions in a file that occupancy.cpp has printed, in the same form. */
public final class Ours {
  private Ours() {}

  public static void main(String[] arguments) throws Exception {
    StringBuilder out = new StringBuilder();
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
      String question = line.substring(0, line.indexOf(':'));
      String[] words = question.split(" ");
      List<Attribute> attributes = new ArrayList<>();
      attributes.add(Attribute.of(Geometry.REGISTERS, Long.parseLong(words[2])));
      attributes.add(Attribute.of(Geometry.STATIC_SHARED, Long.parseLong(words[3])));
      if (!words[4].equals("0")) {
        attributes.add(Attribute.of(Geometry.SHARED_CAPACITY, Long.parseLong(words[4])));
      }
      Occupancy ours =
          Occupancy.of(
              new Geometry(null, new Dim3(Long.parseLong(words[1]), 1, 1), attributes),
              Multiprocessor.of(new Device(0, "", "", words[0], null, null, Map.of())));
      out.append(
          String.format(
              Locale.ROOT,
              "%s: %d %.6f %s %d%n",
              question,
              ours.blocks(),
              ours.share(),
              ours.limiter() == null ? null : ours.limiter().label(),
              ours.slimmedFor(ours.blocks() + 1).registers()));
    }
    System.out.print(out);
  }
}
