package dev.hawser.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Rows in aligned columns, one line each. */
final class Table {
  private static final int WIDEST_PADDED = 48;

  private final List<List<String>> rows = new ArrayList<>();

  Table(String... headings) {
    rows.add(List.of(headings));
  }

  void add(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> Terminal.oneLine(cell.toString())).toList());
  }

  /** Returns the first line of a description, shortened to fit a table. */
  static String summary(Optional<String> description) {
    String line = description.orElse("").strip().lines().findFirst().orElse("");
    return shorten(line, 100);
  }

  static String shorten(String text, int most) {
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most - 3)) + "...";
  }

  void print(Terminal terminal) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(
          widths,
          column -> Math.max(widths[column], Math.min(WIDEST_PADDED, row.get(column).length())));
    }
    terminal.heading(line(rows.get(0), widths));
    rows.stream().skip(1).forEach(row -> terminal.print(line(row, widths)));
  }

  private static String line(List<String> row, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < widths.length; column++) {
      String cell = row.get(column);
      line.append(cell).append(" ".repeat(Math.max(0, widths[column] - cell.length()) + 2));
    }
    return line.toString().stripTrailing();
  }
}
