package dev.hawser.lifecycle.internal.store;

import dev.hawser.api.Counters;

/** The counters at one instant. */
public record Tally(
    long registered,
    long settled,
    long pending,
    long duplicateReplies,
    long staleReplies,
    long unmatchedReplies,
    long staleCallbacks,
    long mergedEvents,
    long droppedEvents)
    implements Counters {
  public static final Tally ZERO = new Tally(0, 0, 0, 0, 0, 0, 0, 0, 0);
}
