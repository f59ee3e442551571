package dev.gpuagent.model.totals;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The names of threads or kernels, or the paths of ranges. Those that differ only in a number are a
 * family, which folds as a whole. A name that is given up counts under the others of its parent.
 */
final class KeptNames extends Kept<String> {
  private static final int SPARED = 16;

  /** Whether a family has come whose members may still be in the keys. */
  boolean hasNewFamily;

  private final boolean paths;

  KeptNames(int hashBits, boolean paths) {
    super(hashBits, name -> RangePaths.last(name).equals(Text.OTHERS), String::length);
    this.paths = paths;
  }

  String name(String name, long weight) {
    return keep(null, name, weight);
  }

  /** Each range around the innermost gains the weight too. */
  String path(String path, long weight) {
    String kept = null;
    for (int from = 0, to; from <= path.length(); from = to + 1) {
      to = path.indexOf('/', from);
      to = to < 0 ? path.length() : to;
      kept = keep(kept, path.substring(from, to), weight);
      if (kept.endsWith(Text.OTHERS) && RangePaths.last(kept).equals(Text.OTHERS)) {
        break;
      }
    }
    return requireNonNull(kept);
  }

  /** Folds the largest families, if they have more than so many members. */
  boolean foldNumbers(int least) {
    return foldNumbers(least, entries.keySet());
  }

  /** Only those families, though, that have a member among these names. */
  private boolean foldNumbers(int least, Collection<String> among) {
    Map<String, Integer> sizes = new LinkedHashMap<>();
    among.forEach(name -> sizes.put(familyOf(name), 0));
    for (String name : entries.keySet()) {
      sizes.computeIfPresent(
          familyOf(name), (family, size) -> size + (family.equals(name) ? 0 : 1));
    }
    int largest = sizes.values().stream().max(Integer::compare).orElse(0);
    sizes.forEach(
        (family, size) -> {
          if (size > Math.max(least, largest / 2)) {
            keep(family, 0);
          }
        });
    return hasNewFamily;
  }

  /** Spares the heaviest outermost ranges, which have no parent to keep their total. */
  @Override
  boolean giveUp(int parts, int least) {
    return giveUp(parts, least, paths ? SPARED : 0);
  }

  /** For when only those are left. */
  boolean giveUpOutermost(int parts) {
    return giveUp(parts, 0, 0);
  }

  @Override
  void dropUnused() {
    super.dropUnused();
    hasNewFamily = false;
  }

  /** A family that lacks a member's work must not be shown later on. */
  @Override
  int hashOf(String name) {
    return Text.withoutNumbers(name).hashCode();
  }

  @Override
  String copyOf(String name) {
    hasNewFamily |= name.contains(Text.ANY_NUMBER);
    return name;
  }

  private boolean giveUp(int parts, int least, int spared) {
    List<String> names = new ArrayList<>(heaviestFirst());
    names.removeAll(
        names.stream().filter(name -> RangePaths.outer(name) == null).limit(spared).toList());
    return foldNumbers(Math.max(1, least), names) || giveUpAmong(names, parts, least);
  }

  private String keep(@Nullable String outer, String name, long weight) {
    String own = RangePaths.join(outer, name);
    String family = !hasNewFamily && entries.containsKey(own) ? own : familyOf(outer, name);
    String kept = keep(entries.containsKey(family) ? family : own, weight);
    return kept != null ? kept : requireNonNull(keep(RangePaths.join(outer, Text.OTHERS), weight));
  }

  private String familyOf(String name) {
    return paths ? familyOf(RangePaths.outer(name), RangePaths.last(name)) : familyOf(null, name);
  }

  private static String familyOf(@Nullable String outer, String name) {
    return RangePaths.join(outer, Text.withoutNumbers(name));
  }
}
