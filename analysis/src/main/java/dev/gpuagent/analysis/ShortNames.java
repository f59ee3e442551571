package dev.gpuagent.analysis;

import static dev.gpuagent.analysis.energy.EnergyAttribution.load;
import static dev.gpuagent.model.OperationKind.KERNEL;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.gpuagent.model.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What people read in place of kernels' names: the function, and the words that tell it from the
 * others of one report. No two are alike, all are printable, and none is wider than {@link #WIDTH}.
 */
public final class ShortNames {
  public static final int WIDTH = 40;

  /** What is left of a long function beside its arguments. */
  private static final int STEM = 18;

  private static final int TAG_DIGITS = 4;

  /** Such a word says less of what a kernel does than a class's name does. */
  private static final Pattern PLAIN =
      Pattern.compile(
          "-?\\d.*|n|.*\\*|((un)?signed |long )*(void|bool|char|short|int|long|float|double)"
              + "|true|false|__half|__nv_\\w+|lambda|operator");

  private final Map<String, String> byName = new TreeMap<>();

  public ShortNames(Stream<String> names) {
    Map<Boolean, List<KernelName>> bySort =
        names
            .distinct()
            .map(KernelName::of)
            .collect(groupingBy(name -> name.function().equals(name.whole())));
    grouped(bySort.getOrDefault(false, List.of()), KernelName::function).forEach(this::namesakes);
    grouped(bySort.getOrDefault(true, List.of()), name -> fit(name.whole(), WIDTH))
        .forEach(this::plain);
    tagDoubles();
  }

  /** Takes one of the names that it was made from. */
  public String of(String name) {
    return requireNonNull(byName.get(name));
  }

  /** Also takes one that the rows have only in a folded form. */
  String ofAny(String name) {
    return byName.containsKey(name) ? of(name) : new ShortNames(Stream.of(name)).of(name);
  }

  /** Shortens the names in a note on energy, which a folded file may have stored as text. */
  String within(String sentence) {
    List<String> longestFirst =
        byName.keySet().stream()
            .filter(sentence::contains)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    for (String name : longestFirst) {
      sentence = sentence.replace(load(KERNEL, name), load(KERNEL, of(name)));
    }
    return sentence;
  }

  /** Names that are no signatures, and would be cut to the same text. */
  private void plain(List<KernelName> names) {
    Function<KernelName, List<String>> words = name -> List.of(name.whole().split("_", -1));
    forks(names, words)
        .forEach(
            (name, places) -> {
              String whole = name.whole();
              boolean forked = whole.length() > WIDTH && !places.isEmpty();
              String rest = forked ? fit(pick(words.apply(name), places, "_"), WIDTH - STEM) : "";
              byName.put(whole, fit(whole, WIDTH - rest.length()) + rest);
            });
  }

  /** Functions of one name, in any namespace. */
  private void namesakes(List<KernelName> names) {
    IdentityHashMap<KernelName, SortedSet<Integer>> scopes = forks(names, KernelName::scopes);
    for (List<KernelName> instances : grouped(names, KernelName::scopes)) {
      KernelName any = instances.get(0);
      SortedSet<Integer> telling = requireNonNull(scopes.get(any));
      if (telling.isEmpty() && !any.scopes().isEmpty() && any.function().matches("[kK]ernel")) {
        telling.add(0);
      }
      String function = any.function();
      for (int place : telling) {
        function = any.scopes().get(place) + "::" + function;
      }
      instances(function, instances);
    }
  }

  /** The instances and overloads of one function. */
  private void instances(String function, List<KernelName> names) {
    IdentityHashMap<KernelName, SortedSet<Integer>> arguments = forks(names, KernelName::arguments);
    Map<String, Long> users = new HashMap<>();
    for (KernelName name : names) {
      new HashSet<>(name.arguments()).forEach(word -> users.merge(word, 1L, Long::sum));
    }
    users.keySet().removeIf(PLAIN.asMatchPredicate());
    for (List<KernelName> overloads : grouped(names, KernelName::arguments)) {
      forks(overloads, KernelName::parameters)
          .forEach(
              (name, places) -> {
                String parameters =
                    places.isEmpty()
                        ? ""
                        : "(" + fit(pick(name.parameters(), places, ","), STEM) + ")";
                int room = WIDTH - parameters.length();
                SortedSet<Integer> telling = requireNonNull(arguments.get(name));
                int rarest = rarest(name.arguments(), users);
                // A class that all share is only worth the room that nothing else needs.
                String word = rarest < 0 ? "" : name.arguments().get(rarest);
                boolean tells = users.getOrDefault(word, Long.MAX_VALUE) < names.size();
                boolean fits = telling.isEmpty() && function.length() + word.length() + 2 <= room;
                int chief = tells || fits ? rarest : -1;
                String list =
                    list(
                        name.arguments(), telling, chief, room - Math.min(STEM, function.length()));
                byName.put(name.whole(), fit(function, room - list.length()) + list + parameters);
              });
    }
  }

  /** The place of the first class that the fewest instances have, or -1. */
  private static int rarest(List<String> words, Map<String, Long> users) {
    int rarest = -1;
    long fewest = Long.MAX_VALUE;
    for (int place = 0; place < words.size(); place++) {
      long count = users.getOrDefault(words.get(place), Long.MAX_VALUE);
      if (count < fewest) {
        fewest = count;
        rarest = place;
      }
    }
    return rarest;
  }

  /** Short of room, it leaves out the first words, as the last ones part the closest siblings. */
  private static String list(List<String> words, SortedSet<Integer> places, int chief, int room) {
    SortedSet<Integer> kept = new TreeSet<>(chief < 0 ? Set.of() : Set.of(chief));
    for (int place : places.stream().sorted(Comparator.reverseOrder()).toList()) {
      boolean fits = pick(words, kept, ",").length() + words.get(place).length() + 3 <= room;
      if (kept.isEmpty() || (fits && (chief < 0 || !words.get(place).equals(words.get(chief))))) {
        kept.add(place);
      }
    }
    return kept.isEmpty() || room < 6 ? "" : fitEnds("<" + pick(words, kept, ",") + ">", room);
  }

  /** For each name, the places in its words at which it parts from those that began like it. */
  private static IdentityHashMap<KernelName, SortedSet<Integer>> forks(
      List<KernelName> names, Function<KernelName, List<String>> wordsOf) {
    record Path(List<String> words, SortedSet<Integer> forks) {}
    record Branch(List<Path> paths, int place) {}
    IdentityHashMap<KernelName, SortedSet<Integer>> forks = new IdentityHashMap<>();
    List<Path> all = new ArrayList<>();
    for (KernelName name : names) {
      Path path = new Path(names.size() == 1 ? List.of() : wordsOf.apply(name), new TreeSet<>());
      all.add(path);
      forks.put(name, path.forks);
    }
    Deque<Branch> open = new ArrayDeque<>(List.of(new Branch(all, 0)));
    while (!open.isEmpty()) {
      Branch branch = open.pop();
      List<String> first = branch.paths.get(0).words;
      int shared = first.size();
      for (Path path : branch.paths) {
        shared = mismatch(first, path.words, branch.place, shared);
      }
      int place = shared;
      List<Path> longer = branch.paths.stream().filter(path -> path.words.size() > place).toList();
      for (List<Path> alike : grouped(longer, path -> path.words.get(place))) {
        alike.forEach(path -> path.forks.add(place));
        if (alike.size() > 1) {
          open.push(new Branch(alike, place + 1));
        }
      }
    }
    return forks;
  }

  private static int mismatch(List<String> one, List<String> other, int from, int to) {
    int place = from;
    while (place < to && place < other.size() && one.get(place).equals(other.get(place))) {
      place++;
    }
    return place;
  }

  /** Where the words did not suffice or fit, a hash of the whole name tells them apart. */
  private void tagDoubles() {
    Map<String, Integer> uses = new HashMap<>();
    byName.values().forEach(text -> uses.merge(text.strip(), 1, Integer::sum));
    Set<String> taken = new HashSet<>(uses.keySet());
    byName.replaceAll(
        (name, text) -> {
          if (uses.getOrDefault(text.strip(), 0) == 1 || name.equals(text.strip())) {
            return text;
          }
          for (String salt = ""; ; salt += "+") {
            int digits = Math.min(2 * TAG_DIGITS, TAG_DIGITS + salt.length());
            String tag = " #" + Text.hash(name + salt).substring(0, digits);
            String tagged = squeeze(text, WIDTH - tag.length()) + tag;
            if (taken.add(tagged)) {
              return tagged;
            }
          }
        });
  }

  /** At the function's expense, as far as it has arguments. */
  private static String squeeze(String text, int width) {
    int open = text.indexOf('<');
    if (open < 0) {
      return fit(text, width);
    }
    String rest = text.substring(open);
    String function = fit(text.substring(0, open), Math.max(STEM - 4, width - rest.length()));
    return function + fitEnds(rest, width - function.length());
  }

  /** Classes of one family tend to differ at their ends. */
  private static String fitEnds(String text, int width) {
    if (text.length() <= width) {
      return text;
    }
    int head = (width - 3) / 3;
    int from = text.length() - (width - 3 - head);
    from += Character.isLowSurrogate(text.charAt(from)) ? 1 : 0;
    return Text.head(text, head) + "..." + text.substring(from);
  }

  private static String pick(List<String> words, Collection<Integer> places, String between) {
    return places.stream().map(words::get).collect(joining(between));
  }

  private static String fit(String text, int width) {
    String printable = Text.printable(text);
    return printable.length() <= width ? printable : Text.head(printable, width - 3) + "...";
  }

  private static <T> Collection<List<T>> grouped(List<T> items, Function<T, Object> by) {
    return items.stream().collect(groupingBy(by)).values();
  }
}
