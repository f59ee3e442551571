package dev.gpuagent.model.totals;

import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How the memory of each holder went, in a limited number of points. Neighbours are joined, the
 * older ones first, so the latest figures and the peaks stay exact.
 */
public final class Holdings {
  private static final int POINT_BYTES = 120;
  private static final int MOST_POINTS = 64;
  private static final int FEWEST_POINTS = 4;

  private final Map<Holder, List<Holding>> byHolder = new LinkedHashMap<>();
  private final long room;
  private int pointsEach = MOST_POINTS;
  private long points;

  public Holdings(long maxBytes) {
    room = maxBytes / POINT_BYTES;
  }

  public void add(Holding next) {
    List<Holding> series = byHolder.computeIfAbsent(next.holder(), unused -> new ArrayList<>(1));
    series.add(next);
    points++;
    thin(series);
    if (points > room && pointsEach > FEWEST_POINTS) {
      keepAtMost(pointsEach / 2);
    }
  }

  /** Each holder's points in order of time. None is empty. */
  public Collection<List<Holding>> all() {
    return byHolder.values();
  }

  /** For when nothing needs more than the first and the last. */
  public void compact() {
    keepAtMost(2);
  }

  /** One point for the whole time. */
  public static Holding whole(List<Holding> series) {
    return series.stream().reduce((earlier, later) -> later.after(earlier)).orElseThrow();
  }

  /** If the sink throws, the next call goes on with the same event. */
  void drain(EventSink sink) {
    for (List<Holding> series : List.copyOf(all())) {
      Holder holder = series.get(0).holder();
      for (; series.size() > 1; series.remove(0)) {
        sink.accept(series.get(0));
      }
      sink.accept(series.get(0));
      byHolder.remove(holder);
    }
  }

  private void keepAtMost(int fewer) {
    pointsEach = fewer;
    all().forEach(this::thin);
  }

  /** Only stacks are judged by how they grew. The first point stays, as it tells the start. */
  private void thin(List<Holding> series) {
    boolean isStack = series.get(0).holder().scope() == Holder.Scope.STACK;
    while (series.size() > (isStack ? pointsEach : Math.min(pointsEach, 2 * FEWEST_POINTS))) {
      int joined = 2;
      for (int i = 3; i < series.size(); i++) {
        joined = costOfJoining(series, i) < costOfJoining(series, joined) ? i : joined;
      }
      series.set(joined, series.get(joined).after(series.get(joined - 1)));
      series.remove(joined - 1);
      points--;
    }
  }

  /** The launches that a point would stand for with the one before, against its age. */
  private static double costOfJoining(List<Holding> series, int index) {
    long last = series.get(series.size() - 1).launches();
    long own = series.get(index).launches();
    return (double) (own - series.get(index - 2).launches())
        / (1 + last - own + (last - series.get(0).launches()) / 16.0);
  }
}
