package dev.hawser.internal.connection;

import dev.hawser.api.Limits;
import dev.hawser.lifecycle.internal.Discard;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one connection's events in order on the callback executor, and stays bounded when listeners
 * fall behind. Past its capacity, an event with a key replaces the last one that had that key, and
 * any other is dropped. Safe for any thread.
 */
final class EventQueue {
  private static final Logger LOG = LoggerFactory.getLogger(EventQueue.class);

  private final Executor callbacks;
  private final Limits limits;
  private final Consumer<Discard> discards;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private final Map<Object, Runnable> overflow = new LinkedHashMap<>();
  private boolean draining;
  private volatile @Nullable Thread drainer;

  EventQueue(Executor callbacks, Limits limits, Consumer<Discard> discards) {
    this.callbacks = callbacks;
    this.limits = limits;
    this.discards = discards;
  }

  /** Queues an event that may be dropped. */
  void offer(Runnable event) {
    add(null, false, event);
  }

  /**
   * Queues an event of which the latest should arrive. Such keys may be unbounded, so in the end
   * they too are dropped.
   */
  void offerLatest(Object key, Runnable event) {
    add(key, false, event);
  }

  /** Queues an event of which the latest must arrive. The caller bounds the number of keys. */
  void putLatest(Object key, Runnable event) {
    add(key, true, event);
  }

  /**
   * Returns whether the calling thread is delivering one of these events, and so must not wait for
   * the rest.
   */
  boolean isDeliveringHere() {
    return drainer == Thread.currentThread();
  }

  private void add(@Nullable Object key, boolean essential, Runnable event) {
    Discard discarded = null;
    boolean start;
    synchronized (this) {
      if (overflow.isEmpty() && queue.size() < limits.maxQueuedEvents()) {
        queue.add(event);
      } else if (key != null && overflow.remove(key) != null) {
        overflow.put(key, event);
        discarded = Discard.MERGED_EVENT;
      } else if (key != null && (essential || overflow.size() < limits.maxPendingCalls())) {
        overflow.put(key, event);
      } else {
        discarded = Discard.DROPPED_EVENT;
      }
      start = !draining;
      draining = true;
    }
    if (discarded != null) {
      discards.accept(discarded);
    }
    if (start) {
      startDraining();
    }
  }

  private void startDraining() {
    try {
      callbacks.execute(this::drain);
    } catch (RejectedExecutionException full) {
      // The events stay queued, and the next one tries again.
      synchronized (this) {
        draining = false;
      }
    }
  }

  private void drain() {
    for (Runnable event = next(); event != null; event = next()) {
      drainer = Thread.currentThread();
      guarded(event);
      drainer = null;
    }
  }

  private synchronized @Nullable Runnable next() {
    Runnable event = queue.poll();
    if (event == null && !overflow.isEmpty()) {
      event = overflow.remove(overflow.keySet().iterator().next());
    }
    draining = event != null;
    return event;
  }

  /** Runs the host's code so that its failure harms nobody else. */
  static void guarded(Runnable hostCode) {
    try {
      hostCode.run();
    } catch (RuntimeException | Error e) {
      LOG.warn("A listener threw", e);
    }
  }
}
