package dev.gpuagent.reports;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import dev.gpuagent.analysis.Memory;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The stacks of the rows, of idle time and of memory as one tree of frames. What is over budget
 * keeps its weight but no frames.
 */
final class HtmlStacks {
  private static final int ROOT = -1;

  /** Each is [name, origin]. */
  private final JsonArray frames = new JsonArray();

  /** Each is [parent node, frame]. */
  private final JsonArray nodes = new JsonArray();

  /** Each is [row, innermost node, count, nanoseconds, bytes, joules, their error]. */
  private final JsonArray stacks = new JsonArray();

  /** Each is [row of idle time or null, cause, innermost node, nanoseconds]. */
  private final JsonArray idleStacks = new JsonArray();

  /** Each is [kind, innermost node, bytes at the peak]. */
  private final JsonArray memoryStacks = new JsonArray();

  private final Map<Frame, Integer> frameIds = new HashMap<>();
  private final Map<List<Integer>, Integer> nodeIds = new HashMap<>();
  private int bytesLeft;

  private record Stack(int row, CallPath path, Totals totals) {}

  private record IdleRow(@Nullable Integer row, String cause) {}

  HtmlStacks(Json root) {
    root.object
        .asMap()
        .putAll(
            Map.of(
                "frames",
                frames,
                "nodes",
                nodes,
                "stacks",
                stacks,
                "idle_stacks",
                idleStacks,
                "memory_stacks",
                memoryStacks));
  }

  /** Tells whether all their stacks fit. */
  boolean addRows(List<SiteRow> rows, int budgetBytes) {
    bytesLeft = budgetBytes;
    List<Stack> all = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      int row = i;
      rows.get(row).stacks().forEach((path, totals) -> all.add(new Stack(row, path, totals)));
    }
    all.sort(Comparator.comparingLong(stack -> -stack.totals.gpuNs()));
    Map<Integer, List<Totals>> rest = new TreeMap<>();
    for (Stack stack : all) {
      int node = node(stack.path);
      if (bytesLeft > 0) {
        add(stack.row, node, stack.totals);
      } else {
        rest.computeIfAbsent(stack.row, row -> new ArrayList<>()).add(stack.totals);
      }
    }
    rest.forEach((row, totals) -> add(row, node(ROOT, Frame.OTHER_STACKS), Totals.sum(totals)));
    return rest.isEmpty();
  }

  /** Only the first {@code listed} reasons have a row on the page. */
  void addIdle(List<IdleTime> times, int listed, int budgetBytes) {
    bytesLeft = budgetBytes;
    Map<IdleRow, Long> rest = new LinkedHashMap<>();
    for (int i = 0; i < times.size(); i++) {
      IdleTime idle = times.get(i);
      IdleRow row = new IdleRow(i < listed ? i : null, idle.reason().cause().label());
      List<Map.Entry<CallPath, Long>> its = new ArrayList<>(idle.stacks().entrySet());
      its.sort(Collections.reverseOrder(Map.Entry.comparingByValue()));
      for (Map.Entry<CallPath, Long> stack : its) {
        int node = node(stack.getKey());
        if (bytesLeft > 0) {
          add(row, node, stack.getValue());
        } else {
          rest.merge(row, stack.getValue(), Long::sum);
        }
      }
    }
    rest.forEach((row, ns) -> add(row, node(ROOT, Frame.OTHER_STACKS), ns));
  }

  /** Takes the largest first. */
  void addMemory(List<Memory.Stack> all, int budgetBytes) {
    bytesLeft = budgetBytes;
    Map<String, Long> rest = new TreeMap<>();
    for (Memory.Stack stack : all) {
      int node = node(stack.path());
      if (bytesLeft > 0) {
        append(memoryStacks, stack.kind().label(), node, stack.atPeak().bytes());
      } else {
        rest.merge(stack.kind().label(), stack.atPeak().bytes(), Long::sum);
      }
    }
    rest.forEach(
        (kind, bytes) -> append(memoryStacks, kind, node(ROOT, Frame.OTHER_STACKS), bytes));
  }

  private void add(IdleRow idle, int node, long nanoseconds) {
    append(idleStacks, idle.row, idle.cause, node, nanoseconds);
  }

  private void add(int row, int node, Totals sum) {
    append(
        stacks, row, node, sum.count(), sum.gpuNs(), sum.bytes(), sum.joules(), sum.errorJoules());
  }

  private int node(CallPath path) {
    int node = ROOT;
    for (int i = path.frames().size() - 1; i >= 0 && bytesLeft > 0; i--) {
      node = node(node, path.frames().get(i));
    }
    return node;
  }

  private int node(int parent, Frame frame) {
    int id = frameIds.computeIfAbsent(frame, this::define);
    return nodeIds.computeIfAbsent(List.of(parent, id), key -> append(nodes, parent, id));
  }

  private int define(Frame frame) {
    return append(frames, HtmlData.shown(frame.toString()), frame.origin().label());
  }

  private int append(JsonArray table, @Nullable Object... values) {
    JsonElement entry = Json.tuple(values);
    bytesLeft -= HtmlData.size(entry);
    table.add(entry);
    return table.size() - 1;
  }
}
