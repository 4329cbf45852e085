package dev.hawser.api;

/** Counts of requests and of what was discarded. Always: registered = settled + pending. */
public interface Counters {
  /** Returns the requests that were registered, the client's own among them. */
  long registered();

  /** Returns the requests that have ended, in any way. */
  long settled();

  /** Returns the requests that await a reply. A stream of change notifications is one. */
  long pending();

  /** Returns the replies to requests that had already been answered. */
  long duplicateReplies();

  /** Returns the replies that came after their request was cancelled, timed out or fenced. */
  long staleReplies();

  /** Returns the replies whose id was never sent. */
  long unmatchedReplies();

  /** Returns the other messages and signals of a transport that was already replaced. */
  long staleCallbacks();

  /** Returns the events that a later one replaced because listeners were behind. */
  long mergedEvents();

  /** Returns the events that were dropped because listeners were behind. */
  long droppedEvents();
}
