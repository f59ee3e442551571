package dev.gpuagent.reports;

import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Columns of text for a terminal. The last column may be long, and is never cut. */
final class Table<T> {
  private record Column<T>(String heading, boolean toTheRight, Function<T, String> cell) {}

  private final List<Column<T>> columns = new ArrayList<>();

  Table<T> number(String heading, Function<T, String> cell) {
    columns.add(new Column<>(heading, true, cell));
    return this;
  }

  Table<T> time(String heading, Function<T, @Nullable Number> nanoseconds) {
    return number(heading, row -> Prose.optional(nanoseconds.apply(row), Units::time));
  }

  Table<T> text(String heading, Function<T, String> cell) {
    columns.add(new Column<>(heading, false, cell));
    return this;
  }

  Table<T> site(Function<T, @Nullable String> site) {
    return text("call site", row -> Prose.site(site.apply(row)));
  }

  /** Puts the last cell on a line of its own where it does not fit: a cut call site is no link. */
  void print(List<T> rows, Page page) {
    List<String> lines = new ArrayList<>(Collections.nCopies(1 + rows.size(), ""));
    for (Column<T> column : columns.subList(0, columns.size() - 1)) {
      List<String> cells = cells(column, rows);
      int width = cells.stream().mapToInt(String::length).max().orElse(0);
      for (int i = 0; i < cells.size(); i++) {
        String cell = cells.get(i);
        String padding = " ".repeat(width - cell.length());
        lines.set(i, lines.get(i) + (column.toTheRight ? padding + cell : cell + padding) + "  ");
      }
    }
    List<String> last = cells(columns.get(columns.size() - 1), rows);
    boolean fits =
        last.stream().allMatch(cell -> lines.get(0).length() + cell.length() <= Page.WIDTH);
    for (int i = 0; i < lines.size(); i++) {
      if (fits) {
        page.unbroken(lines.get(i) + last.get(i));
      } else if (i == 0) {
        page.unbroken(lines.get(i).stripTrailing() + ", " + last.get(i));
      } else {
        page.unbroken(lines.get(i));
        page.hang(" ".repeat(6), last.get(i));
      }
    }
  }

  private List<String> cells(Column<T> column, List<T> rows) {
    return Stream.concat(Stream.of(column.heading), rows.stream().map(column.cell))
        .map(Text::printable)
        .toList();
  }
}
