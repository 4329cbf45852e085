package dev.hawser.internal.transport.stdio;

import dev.hawser.lifecycle.internal.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Empties a child's stderr into its tail. Most children write next to nothing there, so the pipe is
 * polled, and gets a thread only once the child writes a burst or is ending. Safe for any thread.
 */
final class StderrDrain {
  /**
   * Half of the least that a pipe holds. A child that writes this much between two polls might soon
   * block.
   */
  private static final int BURST_BYTES = 2 << 10;

  private static final Duration FIRST_POLL = Duration.ofMillis(10);
  private static final Duration SLOWEST_POLL = Duration.ofMillis(250);

  private final InputStream pipe;
  private final ByteTail tail;
  private final Scheduler scheduler;
  private final Executor threads;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private boolean followed;

  StderrDrain(InputStream pipe, ByteTail tail, Scheduler scheduler, Executor threads) {
    this.pipe = pipe;
    this.tail = tail;
    this.scheduler = scheduler;
    this.threads = threads;
  }

  void start() {
    pollAfter(FIRST_POLL);
  }

  /** Returns the end of what the child has written so far. */
  String text() {
    poll();
    return tail.text();
  }

  /** Reads the pipe on a thread from now on. The future completes at its end. */
  synchronized CompletableFuture<Void> follow() {
    if (!followed) {
      followed = true;
      threads.execute(this::readToEnd);
    }
    return ended;
  }

  private void pollAfter(Duration delay) {
    scheduler.schedule(
        delay,
        () -> {
          if (poll()) {
            Duration doubled = delay.multipliedBy(2);
            pollAfter(doubled.compareTo(SLOWEST_POLL) < 0 ? doubled : SLOWEST_POLL);
          }
        });
  }

  /** Takes what is there without blocking. Returns false once a thread has the pipe. */
  private synchronized boolean poll() {
    try {
      int waiting = followed ? 0 : pipe.available();
      if (waiting > 0) {
        byte[] bytes = pipe.readNBytes(waiting);
        tail.append(bytes, bytes.length);
      }
      if (waiting >= BURST_BYTES) {
        follow();
      }
    } catch (IOException closed) {
      follow();
    }
    return !followed;
  }

  private void readToEnd() {
    byte[] chunk = new byte[BURST_BYTES];
    try (pipe) {
      for (int length = pipe.read(chunk); length >= 0; length = pipe.read(chunk)) {
        tail.append(chunk, length);
      }
    } catch (IOException closed) {
      // The same as its end.
    } finally {
      ended.complete(null);
    }
  }
}
