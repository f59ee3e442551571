package dev.gpuagent.model.totals;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.Text;
import org.jspecify.annotations.Nullable;

/** What tables of totals can fold to keep to their size. */
public enum Detail {
  THREADS("names of threads"),
  RANGES("names of ranges"),
  STAGES("Spark stages"),
  STACKS("stacks"),
  NAMES("names of kernels"),
  LINES("call sites");

  private final String label;

  Detail(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Whether the row stands for several that differ in this. */
  public boolean isFoldedIn(Row row) {
    Key key = row.key();
    return switch (this) {
      case THREADS -> isFolded(row.thread());
      case RANGES -> isFolded(key.range());
      case STAGES -> Task.OTHERS.equals(key.stage());
      case STACKS -> key.path().isFolded();
      case NAMES -> isFolded(key.name());
      case LINES -> key.path().equals(CallPath.OTHERS);
    };
  }

  private static boolean isFolded(@Nullable String name) {
    return name != null && (name.contains(Text.OTHERS) || name.contains(Text.ANY_NUMBER));
  }
}
