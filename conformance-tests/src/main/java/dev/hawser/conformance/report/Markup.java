package dev.hawser.conformance.report;

import java.util.regex.Pattern;

/** Keeps text as text in HTML and XML. */
final class Markup {
  private static final Pattern SPECIAL =
      Pattern.compile("[<>&\"'\\p{Cc}\\p{Cf}\\p{Cs}\\x{FFFE}\\x{FFFF}&&[^\\n\\t]]");

  private Markup() {}

  /** What XML cannot hold, or a reader cannot see, is written as an escape that can be read. */
  static String escape(String text) {
    return SPECIAL
        .matcher(text)
        .replaceAll(
            special -> {
              int point = special.group().codePointAt(0);
              return "<>&\"'".indexOf(point) >= 0
                  ? "&#" + point + ";"
                  : String.format("\\\\u%04x", point);
            });
  }
}
