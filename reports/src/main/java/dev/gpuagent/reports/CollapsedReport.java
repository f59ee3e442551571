package dev.gpuagent.reports;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.model.Text;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;

/** The input of flame graph tools: a line for each stack, with the kernel as its leaf. */
public final class CollapsedReport {
  private CollapsedReport() {}

  public static void write(Profile profile, Weight weight, PrintWriter out) {
    for (WeighedStack stack : WeighedStack.of(profile, weight)) {
      Deque<String> names = new ArrayDeque<>();
      // Readers take a second number at the end of a line for the weight of another profile.
      names.push(name(stack.leaf()).replaceFirst("\\s+([\\d.]+)$", "_$1"));
      stack.path().frames().forEach(frame -> names.push(name(frame.toString())));
      if (stack.path().frames().isEmpty()) {
        names.push(name(stack.stackless()));
      }
      long value = stack.weights().applyAsLong(weight);
      if (value > 0) {
        out.print(String.join(";", names) + " " + value + "\n");
      }
    }
  }

  private static String name(String text) {
    return text.isBlank() ? "(unnamed)" : Text.printable(text).strip().replace(';', ':');
  }
}
