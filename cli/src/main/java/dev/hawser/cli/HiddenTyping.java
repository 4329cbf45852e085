package dev.hawser.cli;

import java.io.IOException;
import java.util.Optional;

/** Keeps the terminal on stdin from showing what is typed, until it is closed or the JVM exits. */
final class HiddenTyping implements AutoCloseable {
  private final Thread onExit = new Thread(() -> stty("echo"), "hawser-echo");

  private HiddenTyping() {}

  /**
   * Returns empty where it cannot be done. {@link java.io.Console} is not used, since there is none
   * when stdout is a pipe, and its read cannot be withdrawn.
   */
  static Optional<HiddenTyping> begin() {
    HiddenTyping typing = new HiddenTyping();
    Runtime.getRuntime().addShutdownHook(typing.onExit);
    if (stty("-echo")) {
      return Optional.of(typing);
    }
    typing.close();
    return Optional.empty();
  }

  @Override
  public void close() {
    stty("echo");
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      // The hook is running, and does no harm.
    }
  }

  private static boolean stty(String setting) {
    try {
      return new ProcessBuilder("stty", setting)
              .redirectInput(ProcessBuilder.Redirect.INHERIT)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException absent) {
      return false;
    }
  }
}
