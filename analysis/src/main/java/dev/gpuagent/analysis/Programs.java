package dev.gpuagent.analysis;

import dev.gpuagent.model.ProcessInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells which processes run the same program: they have one main class, and rows in common. The
 * class alone would not do, as a test runner or the launcher of source files starts any program.
 */
final class Programs {
  /** Leads from a process's key towards the one that stands for its program. */
  private final Map<Long, Long> links = new HashMap<>();

  Programs(List<SiteRow> rows) {
    for (SiteRow row : rows) {
      Map<String, ProcessInfo> firstOfClass = new HashMap<>();
      for (SiteRow.Part part : row.parts) {
        ProcessInfo process = part.process();
        long known = of(firstOfClass.computeIfAbsent(process.name(), name -> process));
        long own = of(process);
        if (own != known) {
          links.put(own, known);
        }
      }
    }
  }

  /** A number that the processes of one program share. */
  long of(ProcessInfo process) {
    long key = process.key();
    while (links.containsKey(key)) {
      key = links.get(key);
    }
    return key;
  }
}
