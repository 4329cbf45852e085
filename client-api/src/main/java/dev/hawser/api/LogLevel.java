package dev.hawser.api;

import java.util.Locale;

/** The severities of a server's log messages, the mildest first. */
public enum LogLevel {
  DEBUG,
  INFO,
  NOTICE,
  WARNING,
  ERROR,
  CRITICAL,
  ALERT,
  EMERGENCY;

  /** Returns the name that the wire uses. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}
