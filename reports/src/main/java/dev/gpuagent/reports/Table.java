package dev.gpuagent.reports;

import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Columns of text for a terminal. No cell is ever cut. */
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

  /**
   * Cells that do not fit go on lines of their own, since a cut call site is no link and cut names
   * may look alike.
   */
  void print(List<T> rows, Page page) {
    List<String> lines = new ArrayList<>(Collections.nCopies(1 + rows.size(), ""));
    List<List<String>> below = new ArrayList<>();
    for (Column<T> column : columns) {
      List<String> cells = cells(column, rows);
      int width = cells.stream().mapToInt(String::length).max().orElse(0);
      if (!below.isEmpty() || (!column.toTheRight && lines.get(0).length() + width > Page.WIDTH)) {
        below.add(cells);
        continue;
      }
      for (int i = 0; i < cells.size(); i++) {
        String cell = cells.get(i);
        String padding = " ".repeat(width - cell.length());
        lines.set(i, lines.get(i) + (column.toTheRight ? padding + cell : cell + padding) + "  ");
      }
    }
    String heading = lines.get(0).stripTrailing();
    page.unbroken(
        heading + below.stream().map(cells -> ", " + cells.get(0)).collect(Collectors.joining()));
    for (int i = 1; i < lines.size(); i++) {
      page.unbroken(lines.get(i));
      for (List<String> cells : below) {
        page.hang(" ".repeat(6), cells.get(i));
      }
    }
  }

  private List<String> cells(Column<T> column, List<T> rows) {
    return Stream.concat(Stream.of(column.heading), rows.stream().map(column.cell))
        .map(Text::printable)
        .toList();
  }
}
