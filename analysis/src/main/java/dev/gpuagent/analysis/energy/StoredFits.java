package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.BusyTime;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The energy that was shared out when parts were folded. Processes that share a device each stored
 * all of its joules, so a time counts only if no reading or other process has covered it.
 */
final class StoredFits {
  private static final double NOTABLE_PART = 0.01;

  private static final double ROUNDING = 1e-6;

  /** Notes that start alike differ only in their figures and names. */
  private static final int NOTE_STEM = 30;

  private final List<StoredEnergy> stored = new ArrayList<>();
  private long newNs;
  private final BusyTime covered = new BusyTime((startNs, endNs, gainNs) -> newNs += gainNs);

  void add(StoredEnergy energy) {
    if (!energy.drawn().isEmpty()) {
      stored.add(energy);
    }
  }

  /** Processes that share a device each stored its gaps. */
  long gapNs() {
    return stored.stream().mapToLong(StoredEnergy::gapNs).max().orElse(0);
  }

  boolean isEmpty() {
    return stored.isEmpty();
  }

  /** Takes a time whose joules are counted, and tells what part of it was not before. */
  double cover(Stretch time) {
    newNs = 0;
    covered.add(time.startNs(), time.endNs());
    return (double) newNs / (double) Math.max(1, time.endNs() - time.startNs());
  }

  /**
   * Adds it all to the fit of the readings. Call it once.
   *
   * @param doubt the part of each stored share that is added to its error
   */
  <K> DeviceEnergy<K> addTo(DeviceEnergy<K> fit, Map<K, KeyEnergy> keys, double doubt) {
    double total = fit.totalJoules();
    double idle = fit.idleJoules();
    double other = fit.otherJoules();
    long measuredNs = fit.measuredNs();
    Map<String, String> notes = new LinkedHashMap<>();
    fit.warnings().forEach(note -> notes.putIfAbsent(stem(note), note));
    for (StoredEnergy energy : stored) {
      double joules = 0;
      for (Stretch drawn : energy.drawn()) {
        joules += cover(drawn) * (double) drawn.busyNs() / StoredEnergy.MICROJOULES;
      }
      double part = joules > 0 ? joules / energy.joules() : 0;
      total += joules;
      idle += part * energy.idleJoules();
      other += part * energy.otherJoules();
      measuredNs += Math.round(part * (double) energy.measuredNs());
      energy.notes().forEach(note -> notes.putIfAbsent(stem(note), note));
      if (part < 1 - NOTABLE_PART) {
        String note =
            "where the timeline is gone, each process's share of the device was fitted without the"
                + " others' work";
        notes.put(stem(note), note);
      }
    }
    Map<K, EnergyShare> all = new LinkedHashMap<>(fit.shares());
    EnergyShare.Tie tie = new EnergyShare.Tie();
    tie.stored = true;
    tie.jointErrorJoules = stored.stream().mapToDouble(StoredEnergy::errorJoules).sum();
    keys.forEach(
        (key, energy) -> {
          EnergyShare share = energy.stored;
          if (share != null) {
            all.merge(
                key,
                tie.join(share.joules(), share.errorJoules()).wider(doubt * share.joules()),
                EnergyShare::plus);
          }
        });
    double charged = all.values().stream().mapToDouble(EnergyShare::joules).sum();
    // Two processes may have claimed the same joules.
    double kept = charged > total ? total / charged : 1;
    if (kept < 1 - ROUNDING) {
      all.replaceAll(
          (key, share) ->
              new EnergyShare(
                  kept * share.joules(), share.errorJoules() + (1 - kept) * share.joules()));
    }
    double rest = Math.max(0, total - charged);
    double otherPart = other > 0 ? other / (idle + other) : 0;
    return new DeviceEnergy<>(
        null,
        fit.measuredNs() > 0 ? fit.source() : stored.get(0).source(),
        total,
        (1 - otherPart) * rest,
        otherPart * rest,
        measuredNs,
        all,
        List.copyOf(notes.values()));
  }

  private static String stem(String note) {
    String words = note.replaceAll("\\d", "");
    return words.substring(0, Math.min(NOTE_STEM, words.length()));
  }
}
