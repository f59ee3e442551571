package dev.gpuagent.backends.cuda;

import static java.util.Map.entry;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Spells the symbols that GCC's runtime refuses, which are all of over 1,024 characters, and as GCC
 * would. It knows the part of the <a
 * href="https://itanium-cxx-abi.github.io/cxx-abi/abi.html#mangling">Itanium grammar</a> that
 * libraries like CUTLASS need: nested templates of classes and numbers.
 */
final class LongSymbol {
  private static final int DEEPEST = 64;

  /** Substitutions can double a name with every few characters. */
  private static final int MOST_CHARACTERS = 1 << 20;

  private static final Map<Character, String> BUILT_IN =
      Map.ofEntries(
          entry('v', "void"),
          entry('b', "bool"),
          entry('c', "char"),
          entry('a', "signed char"),
          entry('h', "unsigned char"),
          entry('s', "short"),
          entry('t', "unsigned short"),
          entry('i', "int"),
          entry('j', "unsigned int"),
          entry('l', "long"),
          entry('m', "unsigned long"),
          entry('x', "long long"),
          entry('y', "unsigned long long"),
          entry('n', "__int128"),
          entry('o', "unsigned __int128"),
          entry('f', "float"),
          entry('d', "double"));

  private static final Map<Character, String> MODIFIERS =
      Map.of('P', "*", 'R', "&", 'O', "&&", 'K', " const");

  private static final Map<Character, String> NUMBER_SUFFIXES =
      Map.of('i', "", 'j', "u", 'l', "l", 'm', "ul", 'x', "ll", 'y', "ull");

  private final String symbol;
  private final List<String> substitutions = new ArrayList<>();
  private List<String> templateArguments = List.of();
  private String function = "";
  private int afterFunction;
  private int at = "_Z".length();
  private int depth;
  private int characters;

  private LongSymbol(String symbol) {
    this.symbol = symbol;
  }

  /** Of a symbol with more grammar in it, all but the function's name stays mangled. */
  static String spell(String symbol) {
    LongSymbol reader = new LongSymbol(symbol);
    try {
      return reader.signature();
    } catch (IllegalArgumentException | IndexOutOfBoundsException unknown) {
      return reader.function.isEmpty()
          ? symbol
          : reader.function + "<" + symbol.substring(reader.afterFunction) + ">()";
    }
  }

  private String signature() {
    String name = name();
    String result = name.endsWith(">") ? type() + " " : "";
    StringJoiner parameters = new StringJoiner(", ");
    do {
      parameters.add(type());
    } while (at < symbol.length());
    return result + name + "(" + parameters.toString().replaceFirst("^void$", "") + ")";
  }

  /** Each beginning of a name can be referred to later on, and so can the whole of a type's. */
  private String name() {
    boolean nested = take("N");
    boolean known = next() == 'S' && !symbol.startsWith("St", at);
    String name =
        known
            ? substitutions.get(index(Character.MAX_RADIX))
            : next() == 'T'
                ? templateArguments.get(index(10))
                : (take("St") ? "std::" : "") + identifier();
    for (boolean first = true; ; first = false) {
      if (depth == 0 && !name.contains("<")) {
        function = name;
        afterFunction = at;
      }
      boolean ends = nested ? take("E") : !first || !symbol.startsWith("I", at);
      if (!(first && known) && !(ends && depth == 0)) {
        substitutions.add(counted(name));
      }
      if (ends) {
        return name;
      } else if (take("I")) {
        String list = arguments(depth == 0);
        name += "<" + list + (list.endsWith(">") ? " >" : ">");
      } else {
        name += "::" + identifier();
      }
    }
  }

  private String identifier() {
    take("L");
    int length = Integer.parseInt(digits(10));
    String name = symbol.substring(at, at + length);
    at += length;
    return name.startsWith("_GLOBAL__N") ? "(anonymous namespace)" : name;
  }

  private String arguments(boolean ofFunction) {
    descend();
    List<String> all = new ArrayList<>();
    while (!take("E")) {
      all.add(take("J") ? arguments(false) : take("L") ? literal() : type());
    }
    depth--;
    templateArguments = ofFunction ? all : templateArguments;
    return String.join(", ", all.stream().filter(each -> !each.isEmpty()).toList());
  }

  private String literal() {
    char code = next();
    String type = type();
    String value = (take("n") ? "-" : "") + digits(10);
    require(take("E"));
    if (code == 'b') {
      return String.valueOf(!value.equals("0"));
    }
    String suffix = NUMBER_SUFFIXES.get(code);
    return suffix != null ? value + suffix : "(" + type + ")" + value;
  }

  private String type() {
    descend();
    String modifier = MODIFIERS.get(next());
    String type = BUILT_IN.get(next());
    if (type != null) {
      at++;
    } else if (modifier != null) {
      at++;
      type = type() + modifier;
      substitutions.add(type);
    } else {
      type = name();
    }
    depth--;
    return counted(type);
  }

  /** Reads S_, S0_, S1_ and so on, or the same with T. */
  private int index(int radix) {
    at++;
    String digits = digits(radix);
    require(take("_"));
    return digits.isEmpty() ? 0 : 1 + Integer.parseInt(digits, radix);
  }

  private String digits(int radix) {
    int from = at;
    while (Character.digit(next(), radix) >= 0 && !Character.isLowerCase(next())) {
      at++;
    }
    return symbol.substring(from, at);
  }

  private char next() {
    return symbol.charAt(at);
  }

  private boolean take(String code) {
    boolean there = symbol.startsWith(code, at);
    at += there ? code.length() : 0;
    return there;
  }

  private void descend() {
    require(++depth <= DEEPEST);
  }

  private String counted(String text) {
    characters += text.length();
    require(characters <= MOST_CHARACTERS);
    return text;
  }

  private static void require(boolean understood) {
    if (!understood) {
      throw new IllegalArgumentException();
    }
  }
}
