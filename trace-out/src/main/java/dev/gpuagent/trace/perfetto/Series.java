package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.SizeTotals;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.trace.proto.Perfetto.Totals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The lists of numbers in the message Totals, which perfetto.proto describes. */
final class Series {
  /** More than any program launches, and little enough to be added up. */
  private static final long PLAUSIBLE_COUNT = 1L << 48;

  private Series() {}

  static List<Long> of(List<Stretch> stretches, long timeNs) {
    List<Long> numbers = new ArrayList<>();
    long previousNs = timeNs;
    for (Stretch stretch : stretches) {
      long lengthNs = stretch.endNs() - stretch.startNs();
      Collections.addAll(
          numbers, stretch.startNs() - previousNs, lengthNs, lengthNs - stretch.busyNs());
      previousNs = stretch.endNs();
    }
    return numbers;
  }

  static List<Stretch> stretches(Totals totals, long timeNs) throws IOException {
    List<Long> numbers = totals.getStretchesList();
    require(numbers.size() % 3 == 0);
    List<Stretch> stretches = new ArrayList<>();
    long endNs = timeNs;
    for (int i = 0; i < numbers.size(); i += 3) {
      long startNs = endNs + numbers.get(i);
      long busyNs = numbers.get(i + 1) - numbers.get(i + 2);
      endNs = startNs + numbers.get(i + 1);
      require(endNs >= startNs && busyNs >= 0);
      stretches.add(new Stretch(startNs, endNs, busyNs));
    }
    return stretches;
  }

  static List<Long> of(Distribution times) {
    List<Long> numbers = new ArrayList<>(List.of(times.minNs(), times.maxNs()));
    long previousNs = 0;
    for (Distribution.Bucket bucket : times.buckets()) {
      Collections.addAll(numbers, bucket.nanoseconds() - previousNs, bucket.count());
      previousNs = bucket.nanoseconds();
    }
    return numbers;
  }

  static Distribution distribution(List<Long> numbers) throws IOException {
    require(numbers.size() >= 2 && numbers.size() % 2 == 0);
    List<Distribution.Bucket> buckets = new ArrayList<>();
    long nanoseconds = 0;
    for (int i = 2; i < numbers.size(); i += 2) {
      nanoseconds += numbers.get(i);
      require(numbers.get(i + 1) > 0 && numbers.get(i + 1) < PLAUSIBLE_COUNT);
      buckets.add(new Distribution.Bucket(nanoseconds, numbers.get(i + 1)));
    }
    return new Distribution(numbers.get(0), numbers.get(1), buckets);
  }

  static Proto of(SizeTotals size, Distribution whole) {
    return new Proto()
        .signed(Totals.Size.SIZE_FIELD_NUMBER, size.size())
        .real(Totals.Size.SUM_OF_SIZES_FIELD_NUMBER, size.sumOfSizes())
        .number(Totals.Size.GPU_NS_FIELD_NUMBER, size.gpuNs())
        .series(
            Totals.Size.DURATIONS_FIELD_NUMBER,
            size.durations().equals(whole) ? List.of() : of(size.durations()));
  }

  static List<SizeTotals> sizes(Totals totals) throws IOException {
    List<SizeTotals> sizes = new ArrayList<>();
    for (Totals.Size each : totals.getSizesList()) {
      require(Double.isFinite(each.getSumOfSizes()));
      List<Long> times =
          each.getDurationsCount() > 0 ? each.getDurationsList() : totals.getDurationsList();
      sizes.add(
          new SizeTotals(
              each.getSize(), each.getSumOfSizes(), each.getGpuNs(), distribution(times)));
    }
    return sizes;
  }

  private static void require(boolean sound) throws IOException {
    if (!sound) {
      throw new IOException("totals are malformed");
    }
  }
}
