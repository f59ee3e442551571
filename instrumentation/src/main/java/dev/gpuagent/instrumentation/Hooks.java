package dev.gpuagent.instrumentation;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The patterns of the option {@code hook}: CLASS.METHOD, in which * stands for any text. */
public final class Hooks {
  private final List<String> typed;
  private final List<Pattern> classes = new ArrayList<>();
  private final List<Pattern> functions = new ArrayList<>();
  private final Set<String> matched = ConcurrentHashMap.newKeySet();

  /** Each must have a dot, before its method. */
  public Hooks(List<String> typed) {
    this.typed = typed;
    for (String hook : typed) {
      String owner = hook.substring(0, hook.lastIndexOf('.'));
      // In com.acme.* the star may stand for a method of class acme, or for all of the package.
      classes.add(Pattern.compile(regex(owner) + (hook.endsWith(".*") ? "(\\..*)?" : "")));
      functions.add(Pattern.compile(regex(hook)));
    }
  }

  public boolean isEmpty() {
    return typed.isEmpty();
  }

  /** Takes a name with slashes. */
  public boolean concern(String className) {
    for (Pattern pattern : classes) {
      if (pattern.matcher(className.replace('/', '.')).matches()) {
        return true;
      }
    }
    return false;
  }

  /** The patterns that no method has matched so far. */
  public List<String> unmatched() {
    List<String> rest = new ArrayList<>(typed);
    rest.removeAll(matched);
    return rest;
  }

  /** Takes a class and method, with dots. */
  public boolean match(String function) {
    boolean any = false;
    for (int i = 0; i < typed.size(); i++) {
      if (functions.get(i).matcher(function).matches()) {
        matched.add(typed.get(i));
        any = true;
      }
    }
    return any;
  }

  private static String regex(String pattern) {
    return Pattern.quote(pattern).replace("*", "\\E.*\\Q");
  }
}
