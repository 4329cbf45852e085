package dev.hawser.internal.wire;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A regular expression from a server, whose matching can be stopped. The JDK's matcher has no limit
 * of its own, so it is given a text that reports every access. To make it touch the text even where
 * it backtracks without reading, an empty lookahead is put at every point of choice.
 */
final class BoundedPattern {
  private static final String PROBE = "(?=)";
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<foreign>\\\\Q|\\(\\?(?![=!:<])|\\{[0-9]{7})|\\\\c.|\\\\.|\\(\\?|(?<set>\\[(?:[^\\]\\\\]++|\\\\[^Qc])*+\\])|(?<unclosed>\\[)"
              + "|(?<repeat>(?:[*+?]|\\{[0-9]++,?[0-9]*+\\})[?+]?)|(?<end>[|)])",
          Pattern.DOTALL);

  private final Pattern pattern;

  /**
   * Compiles an expression of ECMA-262.
   *
   * @throws IllegalArgumentException if it is malformed, or uses syntax of Java's own that could
   *     hide a point of choice
   */
  BoundedPattern(String expression) {
    pattern =
        Pattern.compile(
            TOKEN
                .matcher(expression.replaceFirst("^\\(\\?i\\)", ""))
                .replaceAll(token -> Matcher.quoteReplacement(rewrite(token))),
            expression.startsWith("(?i)") ? Pattern.CASE_INSENSITIVE : 0);
  }

  /** Searches a text, and runs {@code check}, which may throw, every so often. */
  boolean isFoundIn(String text, Runnable check) {
    return pattern.matcher(new WatchedText(text, check)).useTransparentBounds(true).find();
  }

  private static String rewrite(MatchResult token) {
    String text = token.group();
    if (token.group(1) != null || token.group(3) != null) {
      throw new IllegalArgumentException("a pattern has syntax that is not supported: " + text);
    }
    if (token.group(2) != null) {
      // In Java a bracket or two ampersands inside a set begin another set.
      String members =
          text.substring(1, text.length() - 1)
              .replaceAll("(?s)(\\\\.)|([\\[&])", "$1\\\\Q$2\\\\E")
              .replace("\\Q\\E", "");
      return members.isEmpty()
          ? "[^\\s\\S]"
          : members.equals("^") ? "[\\s\\S]" : "[" + members + "]";
    }
    return token.group(4) != null ? text + PROBE : token.group(5) != null ? PROBE + text : text;
  }

  private static final class WatchedText implements CharSequence {
    private final String text;
    private final Runnable check;
    private int accesses;

    WatchedText(String text, Runnable check) {
      this.text = text;
      this.check = check;
    }

    @Override
    public char charAt(int index) {
      return accessed().charAt(index);
    }

    @Override
    public int length() {
      return accessed().length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }

    private String accessed() {
      if (++accesses % 256 == 0) {
        check.run();
      }
      return text;
    }
  }
}
