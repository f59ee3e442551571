package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.UnattributedWork;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the events of a {@link FakeCupti} add up to. */
final class Outcomes {
  static final int UNATTRIBUTED = -1;
  static final String SPOILT =
      "UNRECORDED -1 instances of ranges that lack the time of some work, or never ended";

  private Outcomes() {}

  static List<Long> instanceTimes(List<Event> events) {
    assertThat(lost(events)).isEmpty();
    return events.stream()
        .filter(RangeInstance.class::isInstance)
        .map(event -> ((RangeInstance) event).gpuNs())
        .toList();
  }

  static Map<Integer, Long> timedByLine(List<Event> events) {
    Map<Integer, Long> counts = new HashMap<>();
    for (Event event : events) {
      if (event instanceof Call call && !call.operations().isEmpty()) {
        counts.merge(line(call.caller().path()), (long) call.operations().size(), Long::sum);
      } else if (event instanceof OperationTotals totals) {
        counts.merge(line(totals.key().path()), totals.count(), Long::sum);
      } else if (event instanceof UnattributedWork) {
        counts.merge(UNATTRIBUTED, 1L, Long::sum);
      }
    }
    return counts;
  }

  static Map<String, Long> lost(List<Event> events) {
    Map<String, Long> counts = new HashMap<>();
    for (Event event : events) {
      if (event instanceof Loss loss) {
        int line = loss.place() == null ? UNATTRIBUTED : line(loss.place().path());
        counts.merge(loss.kind() + " " + line + " " + loss.reason(), loss.count(), Long::sum);
      }
    }
    return counts;
  }

  private static int line(CallPath path) {
    return path.frames().isEmpty() ? UNATTRIBUTED : path.frames().get(0).line();
  }
}
