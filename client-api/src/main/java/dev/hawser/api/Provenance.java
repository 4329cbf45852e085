package dev.hawser.api;

/** Where a server's configuration came from. Whoever loads it says so; nothing in a file can. */
public enum Provenance {
  /** The host's own code. */
  HOST,
  /** An administrator's file. */
  MANAGED,
  /**
   * Any other file. It may not carry TLS settings, which could redirect trust or spend a private
   * key.
   */
  UNMANAGED
}
