package dev.hawser.cli;

import dev.hawser.api.model.Progress;
import java.util.Locale;
import java.util.function.Consumer;

/** Shows progress on stderr: as a bar on a terminal, and otherwise as a line for each report. */
record ProgressBar(Terminal terminal) implements Consumer<Progress> {
  private static final int WIDTH = 24;

  @Override
  public void accept(Progress progress) {
    double total = progress.total().orElse(0);
    String words =
        number(progress.progress())
            + (total > 0 ? "/" + number(total) : "")
            + progress
                .message()
                .map(message -> " " + Table.shorten(Terminal.oneLine(message), 36))
                .orElse("");
    int filled =
        total > 0 ? (int) Math.max(0, Math.min(WIDTH, WIDTH * progress.progress() / total)) : 0;
    String bar = total > 0 ? "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " : "";
    if (!terminal.status(bar + words)) {
      terminal.note("progress: " + words);
    }
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, value == Math.rint(value) ? "%.0f" : "%.2f", value);
  }
}
