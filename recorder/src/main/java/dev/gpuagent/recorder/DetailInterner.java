package dev.gpuagent.recorder;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * For values that a program may invent without end. Those that find no room in an {@link Interner}
 * are kept among the {@link RecentTexts}, and their ids also hold that of a coarser form. So
 * however long a record waits, it loses only detail.
 */
public final class DetailInterner<T> {
  private static final int CACHED = 512;

  private final Interner<T> lasting;
  private final RecentTexts recent;
  private final Function<T, String> spell;
  private final Function<String, T> parse;

  /** The latest ids that were given. They never change, so a race is harmless. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  private final @Nullable Entry<T>[] cache = new Entry[CACHED];

  private record Entry<T>(long id, T value) {}

  DetailInterner(
      Interner<T> lasting,
      RecentTexts recent,
      Function<T, String> spell,
      Function<String, T> parse) {
    this.lasting = lasting;
    this.recent = recent;
    this.spell = spell;
    this.parse = parse;
  }

  /** 0 for null. */
  public long idOf(@Nullable T value) {
    int own = value == null ? 0 : lasting.ownIdOf(value);
    if (value == null || own != 0) {
      return own;
    }
    int slot = value.hashCode() & (CACHED - 1);
    Entry<T> entry = cache[slot];
    if (entry != null && entry.value.equals(value) && recent.isFresh(numberIn(entry.id))) {
      return entry.id;
    }
    int coarser = lasting.coarserIdOf(value);
    int number = lasting.has(value) ? 0 : recent.add(spell.apply(value));
    long id = Integer.toUnsignedLong(number) << Interner.ID_BITS | coarser;
    cache[slot] = number == 0 ? null : new Entry<>(id, value);
    return id;
  }

  /** Whether the id will always stand for as much as it does now. */
  public static boolean lasts(long id) {
    return numberIn(id) == 0;
  }

  public T get(long id) {
    String text = numberIn(id) == 0 ? null : recent.get(numberIn(id));
    return text != null ? parse.apply(text) : lasting.get((char) id);
  }

  public @Nullable T getOrNull(long id) {
    return id == 0 ? null : get(id);
  }

  private static int numberIn(long id) {
    return (int) (id >> Interner.ID_BITS);
  }
}
