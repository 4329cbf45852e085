package dev.hawser.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hawser.Json;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The command's streams. Results go to stdout as UTF-8, and a server's text never controls a
 * terminal. Safe for any thread.
 */
final class Terminal {
  private static final String ERASE_LINE = "\r\u001b[K";

  final InputStream in;
  final PrintStream out;
  final PrintStream err;

  private final boolean outIsTerminal;
  private final boolean errIsTerminal;
  private final boolean colour;
  private boolean statusShown;

  Terminal(
      InputStream in,
      OutputStream out,
      OutputStream err,
      boolean outIsTerminal,
      boolean errIsTerminal,
      boolean colour) {
    this.in = in;
    this.out = new PrintStream(out, true, UTF_8);
    this.err = new PrintStream(err, true, UTF_8);
    this.outIsTerminal = outIsTerminal;
    this.errIsTerminal = errIsTerminal;
    this.colour = colour && outIsTerminal;
  }

  static Terminal system() {
    boolean dumb = "dumb".equals(System.getenv("TERM"));
    boolean colour = !dumb && requireNonNullElse(System.getenv("NO_COLOR"), "").isEmpty();
    return new Terminal(
        System.in,
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        isTerminal(1),
        !dumb && isTerminal(2),
        colour);
  }

  boolean isInteractive() {
    return outIsTerminal;
  }

  boolean hasColour() {
    return colour;
  }

  /** Prints a result, ending it with a line feed if it has none. */
  synchronized void print(String text) {
    clearStatus();
    out.print((outIsTerminal ? escape(text) : text) + (text.endsWith("\n") ? "" : "\n"));
  }

  void printJson(Object value) {
    print(Json.write(value));
  }

  /** Prints a line of the command's own, in bold where that is wanted. */
  synchronized void heading(String text) {
    clearStatus();
    out.print(colour ? "\u001b[1m" + text + "\u001b[0m\n" : text + "\n");
  }

  /** Prints a diagnostic on stderr. */
  synchronized void note(String text) {
    clearStatus();
    err.print(oneLine(text) + "\n");
  }

  /**
   * Shows a line on stderr that the next replaces, if stderr is a terminal. Returns whether it is.
   */
  synchronized boolean status(String text) {
    if (errIsTerminal) {
      err.print(ERASE_LINE + oneLine(text));
      statusShown = true;
    }
    return errIsTerminal;
  }

  synchronized void clearStatus() {
    if (statusShown) {
      err.print(ERASE_LINE);
    }
    statusShown = false;
  }

  static String oneLine(String text) {
    return escape(text).replace("\n", "\\n").replace("\t", "\\t");
  }

  /** Escapes as JSON does, so that JSON stays valid. Line feeds and tabs are kept. */
  private static String escape(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (char c : text.replace("\r\n", "\n").toCharArray()) {
      boolean reordersText = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
      if (reordersText || (Character.isISOControl(c) && c != '\n' && c != '\t')) {
        safe.append(String.format("\\u%04x", (int) c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }

  /**
   * {@link System#console} speaks only of stdin and stdout together, so Linux is asked directly.
   */
  @SuppressWarnings("SystemConsoleNull") // It is null without a terminal on 17 and on 25.
  private static boolean isTerminal(int descriptor) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
          .toString()
          .matches("/dev/(pts/.*|tty.*|console)");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }
}
