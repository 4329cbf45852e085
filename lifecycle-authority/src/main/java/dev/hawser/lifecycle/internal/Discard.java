package dev.hawser.lifecycle.internal;

/** The kinds of things that are thrown away and counted. */
public enum Discard {
  DUPLICATE_REPLY,
  STALE_REPLY,
  UNMATCHED_REPLY,
  STALE_CALLBACK,
  MERGED_EVENT,
  DROPPED_EVENT
}
