package dev.gpuagent.it.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/**
 * A figure from each repetition. Figures of the same repetition are combined before the median is
 * taken.
 */
record Samples(List<Double> values) {
  Samples() {
    this(new ArrayList<>());
  }

  static void book(Map<String, Samples> figures, String name, double value) {
    figures.computeIfAbsent(name, key -> new Samples()).add(value);
  }

  void add(double value) {
    values.add(value);
  }

  Samples minus(Samples other) {
    return with(other, (one, two) -> one - two);
  }

  Samples times(double factor) {
    return with(this, (one, same) -> one * factor);
  }

  Samples over(Samples other) {
    return with(other, (one, two) -> one / two);
  }

  double median() {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  /** The median, and the least and the greatest. */
  @Override
  public String toString() {
    List<Double> sorted = values.stream().sorted().toList();
    double median = median();
    String number = Math.abs(median) >= 100 ? "%.0f" : Math.abs(median) >= 10 ? "%.1f" : "%.2f";
    return String.format(
        Locale.ROOT,
        number + " (" + number + " to " + number + ")",
        median,
        sorted.get(0),
        sorted.get(sorted.size() - 1));
  }

  private Samples with(Samples other, DoubleBinaryOperator operator) {
    return new Samples(
        IntStream.range(0, values.size())
            .mapToObj(i -> operator.applyAsDouble(values.get(i), other.values.get(i)))
            .toList());
  }
}
