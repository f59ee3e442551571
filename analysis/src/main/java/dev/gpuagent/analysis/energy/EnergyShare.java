package dev.gpuagent.analysis.energy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Joules, and how far from the truth they may be. Errors add up, as those of one fit are not
 * independent, but those of tied work cancel: what one has too much, another lacks.
 *
 * @param addedErrorJoules the error if nothing cancels
 * @param looseErrorJoules the error without that of the ties
 * @param tiedErrors the part of each tie's errors that this share holds
 */
public record EnergyShare(
    double joules, double addedErrorJoules, double looseErrorJoules, Map<Tie, Double> tiedErrors) {

  static final EnergyShare NONE = new EnergyShare(0, 0);

  /** Keys that the readings cannot tell apart. */
  public static final class Tie {
    /** The sum of their errors. */
    double addedErrorJoules;

    /** The error of their sum. */
    double jointErrorJoules;

    /** All stored shares are tied, which says only that their sum is known better. */
    boolean stored;

    Tie() {}

    /** A share whose error belongs to this tie. */
    EnergyShare join(double joules, double errorJoules) {
      addedErrorJoules += errorJoules;
      return new EnergyShare(joules, errorJoules, 0, Map.of(this, errorJoules));
    }

    /** A part is known as well as the whole less the rest. */
    private double errorOf(double heldErrorJoules) {
      return Math.min(
          heldErrorJoules, jointErrorJoules + Math.max(0, addedErrorJoules - heldErrorJoules));
    }
  }

  public EnergyShare(double joules, double errorJoules) {
    this(joules, errorJoules, errorJoules, Map.of());
  }

  public double errorJoules() {
    double tied =
        tiedErrors.entrySet().stream()
            .mapToDouble(tie -> tie.getKey().errorOf(tie.getValue()))
            .sum();
    return Math.min(addedErrorJoules, looseErrorJoules + tied);
  }

  /** The ties that have a notable part in its error. */
  public List<Tie> chiefTies() {
    List<Map.Entry<Tie, Double>> fitted =
        tiedErrors.entrySet().stream().filter(tie -> !tie.getKey().stored).toList();
    double tied = fitted.stream().mapToDouble(Map.Entry::getValue).sum();
    return fitted.stream()
        .filter(tie -> tie.getValue() > 0.01 * (tied + looseErrorJoules))
        .map(Map.Entry::getKey)
        .toList();
  }

  public EnergyShare plus(EnergyShare other) {
    Map<Tie, Double> ties = new LinkedHashMap<>(tiedErrors);
    other.tiedErrors.forEach((tie, error) -> ties.merge(tie, error, Double::sum));
    return new EnergyShare(
        joules + other.joules,
        addedErrorJoules + other.addedErrorJoules,
        looseErrorJoules + other.looseErrorJoules,
        ties.isEmpty() ? Map.of() : ties);
  }

  /** With an error that no tie cancels. */
  EnergyShare wider(double errorJoules) {
    return plus(new EnergyShare(0, errorJoules));
  }

  public EnergyShare times(double factor) {
    Map<Tie, Double> ties = new LinkedHashMap<>(tiedErrors);
    ties.replaceAll((tie, error) -> factor * error);
    return new EnergyShare(
        factor * joules, factor * addedErrorJoules, factor * looseErrorJoules, ties);
  }
}
