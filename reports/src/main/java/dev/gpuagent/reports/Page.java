package dev.gpuagent.reports;

import dev.gpuagent.model.Text;
import java.io.PrintWriter;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;

/** Text for a terminal. Lines break at spaces only, which leaves call sites whole. */
final class Page {
  static final int WIDTH = 100;

  private final PrintWriter out;

  Page(PrintWriter out) {
    this.out = out;
  }

  void blank() {
    out.println();
  }

  void heading(String text) {
    blank();
    line(text);
  }

  void line(String text) {
    wrap("", "  ", text);
  }

  /** Wraps the text in a column to the right of {@code lead}. */
  void hang(String lead, String text) {
    wrap(lead, " ".repeat(lead.length()), text);
  }

  /** Tells of the rows past those that were shown, if there are any. */
  void more(List<?> rows, int shown, String where) {
    if (rows.size() > shown) {
      line("... and " + (rows.size() - shown) + " more " + where + ".");
    }
  }

  void unbroken(String line) {
    out.println(line.stripTrailing());
  }

  private void wrap(String first, String continued, String text) {
    String margin = first;
    String lines = WordUtils.wrap(Text.printable(text), WIDTH - continued.length(), "\n", false);
    for (String line : lines.lines().toList()) {
      int room = Math.max(0, WIDTH - line.length());
      if (margin.length() > room && !margin.isBlank()) {
        unbroken(margin);
        margin = continued;
      }
      out.println(StringUtils.left(margin, room) + line);
      margin = continued;
    }
  }
}
