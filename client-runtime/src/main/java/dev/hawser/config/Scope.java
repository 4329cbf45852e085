package dev.hawser.config;

import java.util.Locale;

/**
 * Where a server's entry stands. Of several with one name, the first in this order is taken whole.
 */
public enum Scope {
  /** An administrator's file, which alone may hold TLS settings. */
  MANAGED,
  /** This user's entries for this project. */
  LOCAL,
  /** The project's {@code .mcp.json}, whose entries need approval. */
  PROJECT,
  /** This user's entries for every project. */
  USER,
  /** A file that the user named, in place of all the others. */
  FILE;

  /** Returns the name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
