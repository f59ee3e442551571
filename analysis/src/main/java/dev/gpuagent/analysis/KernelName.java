package dev.gpuagent.analysis;

import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A C++ function's signature, taken apart into words.
 *
 * @param scopes its namespaces, the innermost first
 * @param arguments the words of its template arguments at any depth, without their namespaces
 */
record KernelName(String whole, List<String> scopes, String function, List<String> arguments) {
  private static final String ANONYMOUS = "(anonymous namespace)::";

  private static final Pattern QUALIFIED = Pattern.compile("(?:void )?+([\\w:$]++)[<(]");

  private static final Set<String> SIZES = Set.of("unsigned", "signed", "long", "unsigned long");

  /** Any other name is all function. */
  static KernelName of(String whole) {
    String name = whole.replace(ANONYMOUS, "");
    Matcher head = QUALIFIED.matcher(name);
    int open = name.contains(Text.CUT) ? name.indexOf(Text.CUT) : startOfParameters(name);
    if (!head.lookingAt() || open < head.end(1) || name.startsWith(Text.ANY_NUMBER, open)) {
      return new KernelName(whole, List.of(), whole, List.of());
    }
    List<String> scopes = new ArrayList<>(List.of(head.group(1).split("::", -1)));
    Collections.reverse(scopes);
    String function = scopes.remove(0);
    return new KernelName(whole, scopes, function, words(name.substring(head.end(1), open)));
  }

  /** -1 unless it ends in brackets. */
  private static int startOfParameters(String name) {
    int depth = 0;
    for (int at = name.length() - 1; at >= 0 && name.endsWith(")"); at--) {
      depth += name.charAt(at) == ')' ? 1 : name.charAt(at) == '(' ? -1 : 0;
      if (depth == 0) {
        return at;
      }
    }
    return -1;
  }

  /** Only overloads need them. */
  List<String> parameters() {
    int open = startOfParameters(whole);
    return open < 0 ? List.of() : words(whole.substring(open).replace(ANONYMOUS, ""));
  }

  /** A regular expression would take most of the time that the summary has at exit. */
  private static List<String> words(String text) {
    List<String> words = new ArrayList<>();
    char[] letters = text.toCharArray();
    for (int from = 0, to; from < letters.length; from = to + 1) {
      to = from;
      while (to < letters.length && isOfWord(letters[to])) {
        to++;
      }
      if (to > from && !text.startsWith("::", to)) {
        String word = text.substring(from, to);
        int last = words.size() - 1;
        boolean follows = last >= 0 && letters[from - 1] == ' ' && letters[from - 2] != ',';
        if (follows && word.replace("*", "").equals("const")) {
          words.set(last, words.get(last) + word.substring("const".length()));
        } else if (follows && SIZES.contains(words.get(last))) {
          words.set(last, words.get(last) + " " + word);
        } else {
          words.add(withoutSuffix(word));
        }
      }
    }
    return words;
  }

  private static boolean isOfWord(char letter) {
    return (letter >= 'a' && letter <= 'z')
        || (letter >= 'A' && letter <= 'Z')
        || (letter >= '0' && letter <= '9')
        || letter == '_'
        || letter == '-'
        || letter == '*';
  }

  /** 64 for 64ul. */
  private static String withoutSuffix(String word) {
    boolean number = word.charAt(0) == '-' || Character.isDigit(word.charAt(0));
    return number ? word.replace("u", "").replace("l", "") : word;
  }
}
