package dev.hawser.api;

import java.time.Duration;

/** What the discovery cache did for one generation. */
public interface CacheStatus {
  /** Where the lists came from. */
  enum State {
    /** From the server: no entry could be used. */
    MISS,
    /** From an entry within its time to live; the server was not asked. */
    FRESH,
    /** From an old entry, because the tool listing failed. */
    STALE
  }

  /** Returns where the lists came from. */
  State state();

  /** Returns the age of the entry when it was served; zero for a miss. */
  Duration age();

  /** Returns how often the entry has stood in for a failed listing, this time included. */
  int strikes();
}
