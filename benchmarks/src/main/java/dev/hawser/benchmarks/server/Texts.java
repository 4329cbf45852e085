package dev.hawser.benchmarks.server;

/** The results of the server's one tool, which a client checks its answers against. */
public final class Texts {
  /** A result starts with its call's tag, so that an answer to another call cannot pass. */
  static final int TAG_DIGITS = 4;

  private static final String LINE =
      "The quick brown fox jumps over the lazy dog, and runs far away.\n";

  private Texts() {}

  /** Returns the text of this many characters that answers a call with the tag. */
  public static String of(int tag, int size) {
    return tagged(tag) + body(size);
  }

  static String tagged(int tag) {
    return Integer.toString(10_000 + tag).substring(1);
  }

  static String body(int size) {
    return LINE.repeat(size / LINE.length() + 1).substring(0, size - TAG_DIGITS);
  }
}
