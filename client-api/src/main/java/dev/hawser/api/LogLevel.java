package dev.hawser.api;

import java.util.Locale;

/** The severities of a server's log messages, the mildest first. */
public enum LogLevel {
  /** Detail for whoever is looking for a fault. */
  DEBUG,
  /** The usual course of work. */
  INFO,
  /** Normal, but worth knowing. */
  NOTICE,
  /** Something may be wrong. */
  WARNING,
  /** An operation failed. */
  ERROR,
  /** A part of the server failed. */
  CRITICAL,
  /** Someone must act at once. */
  ALERT,
  /** The server cannot be used. */
  EMERGENCY;

  /** Returns the name that the wire uses. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}
