package dev.gpuagent.analysis;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/** The command line on which Nsight Compute profiles one kernel. */
public final class Nsight {
  private static final Pattern PLAIN = Pattern.compile("\\w+");

  /** It spells these otherwise, as {@code (bool)1} or {@code T1}, or may leave them out. */
  private static final Pattern UNSURE = Pattern.compile("true|false|lambda|operator|n");

  private static final int MOST_WORDS = 16;

  private Nsight() {}

  /** It knows a kernel by its bare function, which a template's instances share. */
  public static String commandFor(String kernel, List<String> allKernels) {
    KernelName name = KernelName.of(kernel);
    List<KernelName> namesakes =
        allKernels.stream()
            .filter(other -> !other.equals(kernel) && other.contains(name.function()))
            .distinct()
            .map(KernelName::of)
            .filter(other -> other.function().equals(name.function()))
            .toList();
    String filter =
        namesakes.isEmpty() && PLAIN.matcher(name.function()).matches()
            ? "--kernel-name " + name.function()
            : "--kernel-name-base demangled --kernel-name \"regex:"
                + pattern(name, namesakes)
                + '"';
    return "ncu --set full --launch-count 1 " + filter + " java ARGUMENTS";
  }

  /**
   * The words of its name, as far as the last that tells it from a namesake. Nothing else is
   * matched, as casts and spaces differ between demanglers, and nothing else is safe in a shell.
   */
  private static String pattern(KernelName name, List<KernelName> namesakes) {
    List<String> words = wordsOf(name);
    int end = name.scopes().size() + 1;
    for (KernelName other : namesakes) {
      end = Math.max(end, 1 + Arrays.mismatch(words.toArray(), wordsOf(other).toArray()));
    }
    end = Math.min(end, words.size());
    return words.subList(Math.max(0, end - MOST_WORDS), end).stream()
        .filter(word -> !UNSURE.matcher(word).matches())
        .map(word -> word.replaceAll("^-|\\*+$", ""))
        .map(
            word ->
                PLAIN.matcher(word).matches() ? "\\b" + word + "\\b" : word.replaceAll("\\W", "."))
        .collect(joining(".*"));
  }

  private static List<String> wordsOf(KernelName name) {
    List<String> words = new ArrayList<>(name.scopes());
    Collections.reverse(words);
    words.add(name.function());
    words.addAll(name.arguments());
    return words;
  }
}
