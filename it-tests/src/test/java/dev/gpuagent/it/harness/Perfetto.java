package dev.gpuagent.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Perfetto's own trace processor. */
public final class Perfetto {
  private static final String PROBLEMS =
      "select name, value from stats where severity != 'info' and value != 0";

  private Perfetto() {}

  /**
   * The rows of each query, with tabs between their cells. Asserts that the trace loads cleanly.
   */
  public static List<List<String>> query(Path trace, String... queries) {
    List<Object> words = new ArrayList<>(List.of("node", Project.script("tpq"), trace, PROBLEMS));
    Arrays.stream(queries).forEach(query -> words.addAll(List.of("select '--next--'", query)));
    String out = new Command(trace.getParent(), words).run().succeeded().out();
    List<List<String>> results =
        Arrays.stream(out.split("--next--\n", -1)).map(rows -> rows.lines().toList()).toList();
    assertThat(results.get(0)).as("Perfetto's errors").isEmpty();
    return results.subList(1, results.size());
  }

  public static List<String> rows(Path trace, String query) {
    return query(trace, query).get(0);
  }
}
