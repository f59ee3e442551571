package dev.gpuagent.prelink;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Each way to write a lambda or a record. It gives the same values however it is linked. */
public final class Samples implements Callable<List<Object>> {
  private final List<Object> values = new ArrayList<>();

  private record All(
      boolean z, char c, byte b, short s, int i, long j, float f, double d, String t) {}

  private record None() {}

  private interface Greeter {
    private String secret() {
      return "secret";
    }

    default Supplier<String> teller() {
      return this::secret;
    }
  }

  private final class Inner implements Greeter {
    Supplier<Integer> size() {
      return () -> values.size();
    }
  }

  @Override
  public List<Object> call() {
    captures(3, 5L, 0.5, "text", 'c');
    references();
    conversions();
    records();
    values.add(sumOfMany(7));
    values.add(constant() == constant());
    return values;
  }

  private void captures(int i, long j, double d, String text, char c) {
    List<Supplier<Object>> all =
        List.of(
            () -> "none",
            () -> i,
            () -> j + d,
            () -> text + c + i,
            () -> List.of(text, values.size(), j, j + 1, d));
    all.forEach(each -> values.add(each.get()));
  }

  private void references() {
    Function<String, String> unbound = String::toUpperCase;
    Supplier<String> bound = " bound "::strip;
    Function<String, StringBuilder> constructor = StringBuilder::new;
    IntFunction<long[]> array = long[]::new;
    BiFunction<List<String>, Integer, String> ofInterface = List::get;
    Consumer<Object> dropsItsResult = values::add;
    LongSupplier own = this::hidden;
    dropsItsResult.accept(unbound.apply("a") + bound.get() + constructor.apply("b"));
    values.addAll(List.of(array.apply(4).length, ofInterface.apply(List.of("x", "y"), 1)));
    values.addAll(List.of(own.getAsLong(), new Inner().teller().get(), new Inner().size().get()));
  }

  private void conversions() {
    ToLongFunction<String> widened = String::length;
    IntToLongFunction widenedArgument = Long::reverse;
    Function<String, Object> boxed = String::length;
    ToDoubleFunction<Integer> unboxed = Math::sqrt;
    ToIntFunction<Character> character = Integer::bitCount;
    ToLongFunction<Integer> generic = List.of(8, 9)::get;
    values.addAll(List.of(widened.applyAsLong("abc"), widenedArgument.applyAsLong(-2)));
    values.addAll(List.of(boxed.apply("ab"), unboxed.applyAsDouble(9), character.applyAsInt('a')));
    values.add(generic.applyAsLong(1));
  }

  private void records() {
    List<Object> all = new ArrayList<>(List.of(new None(), new None(), "other"));
    for (int odd = 0; odd < 11; odd++) {
      all.add(
          new All(
              odd == 0,
              odd == 1 ? 'a' : 'b',
              (byte) (odd == 2 ? -1 : 1),
              (short) (odd == 3 ? -1 : 1),
              odd == 4 ? 0 : 1,
              odd == 5 ? 1L << 40 : 0,
              odd == 6 ? -0f : 0f,
              odd == 7 ? 1 : Double.NaN,
              odd == 8 ? null : new String("t")));
    }
    for (Object one : all) {
      values.addAll(List.of(one.hashCode(), one.toString(), one.equals(null)));
      all.forEach(other -> values.add(one.equals(other)));
    }
  }

  private long hidden() {
    return 42;
  }

  private static Runnable constant() {
    return () -> {};
  }

  /** Of a size that is padded. */
  static long sumOfMany(long x) {
    long sum = x * 1001 + x / 1002 + x % 1003 + x * 1004 + x / 1005 + x % 1006 + x * 1007;
    for (int i = 0; i < x; i++) {
      sum += x * 2001 + x / 2002 + x % 2003 + x * 2004 + x / 2005 + x % 2006 + x * 2007 + x * i;
    }
    return sum;
  }
}
