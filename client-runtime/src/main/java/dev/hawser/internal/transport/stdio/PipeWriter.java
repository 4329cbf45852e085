package dev.hawser.internal.transport.stdio;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.hawser.internal.base.WakeBatch;
import dev.hawser.internal.transport.Outbound;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Writes messages to a child's stdin, one a line.
 *
 * <p>A write to a full pipe blocks for ever and ignores interrupts. So a caller writes for itself
 * only when that cannot happen: the writer is idle, the message is small, and the child has
 * answered the last message, which proves that it has read them all. Everything else is batched on
 * another thread.
 */
final class PipeWriter {
  /** The least that a pipe holds on any platform. */
  private static final int INLINE_LIMIT = 4096;

  private final OutputStream pipe;
  private final Executor threads;
  private final Runnable onBroken;

  @GuardedBy("this")
  private final Set<Outbound> queue = new LinkedHashSet<>();

  @GuardedBy("this")
  private boolean writing;

  @GuardedBy("this")
  private boolean halted;

  @GuardedBy("this")
  private boolean closing;

  /**
   * The last message that was written, until it is answered; null when the pipe is known to be
   * empty.
   */
  @GuardedBy("this")
  private @Nullable Outbound unread;

  private volatile @Nullable Outbound writingInline;

  PipeWriter(OutputStream pipe, Executor threads, Runnable onBroken) {
    this.pipe = pipe;
    this.threads = threads;
    this.onBroken = onBroken;
  }

  void send(Outbound message) {
    boolean inline;
    synchronized (this) {
      if (halted || closing) {
        return;
      }
      inline =
          !writing && unread == null && message.bytes().length < INLINE_LIMIT && message.begin();
      if (inline) {
        unread = message;
      } else {
        queue.add(message);
      }
      if (writing) {
        return;
      }
      writing = true;
    }
    if (inline) {
      writeInline(message);
    } else {
      threads.execute(this::drain);
    }
  }

  synchronized void release(Outbound request, boolean answered) {
    if (answered && request == unread) {
      unread = null;
    }
    if (!queue.isEmpty()) {
      queue.remove(request);
    }
  }

  /**
   * Returns the message that a caller is writing now. One that stays is held by a child that
   * answered without reading.
   */
  @Nullable Outbound writingInline() {
    return writingInline;
  }

  /** Begins nothing more, so that what is queued stays truly unsent. */
  synchronized void halt() {
    halted = true;
    queue.clear();
  }

  /**
   * Closes the pipe after what is queued. It never waits, since closing blocks behind a blocked
   * write.
   */
  void close() {
    synchronized (this) {
      closing = true;
      if (writing) {
        return;
      }
      writing = true;
    }
    threads.execute(this::drain);
  }

  private void writeInline(Outbound message) {
    // A child that answers without reading can hold this thread, which may be its own reader.
    WakeBatch.beforeBlocking();
    writingInline = message;
    try {
      write(message);
      pipe.flush();
    } catch (IOException e) {
      broken();
    }
    writingInline = null;
    if (!stopIfIdle()) {
      threads.execute(this::drain);
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
  private void drain() {
    do {
      if (writeBatch() > 1) {
        // Callers are busy. Letting them run first makes the next batch larger, and saves waking a
        // thread for it.
        Thread.yield();
      }
      if (isFinished()) {
        closePipe();
        return;
      }
    } while (!stopIfIdle());
  }

  /** Writes all that is queued, and returns how many messages that was. */
  private int writeBatch() {
    int written = 0;
    try {
      for (Outbound message = next(); message != null; message = next()) {
        write(message);
        written++;
      }
      pipe.flush();
    } catch (IOException e) {
      broken();
    }
    return written;
  }

  private synchronized @Nullable Outbound next() {
    for (Iterator<Outbound> waiting = queue.iterator(); waiting.hasNext(); ) {
      Outbound message = waiting.next();
      waiting.remove();
      if (message.begin()) {
        unread = message;
        return message;
      }
    }
    return null;
  }

  private void write(Outbound message) throws IOException {
    pipe.write(message.bytes());
    pipe.write('\n');
    message.accepted();
  }

  private synchronized boolean isFinished() {
    return closing && queue.isEmpty();
  }

  private synchronized boolean stopIfIdle() {
    writing = closing || !queue.isEmpty();
    return !writing;
  }

  private void broken() {
    halt();
    onBroken.run();
  }

  private void closePipe() {
    try {
      pipe.close();
    } catch (IOException alreadyBroken) {
      // The descriptor is closed all the same.
    }
  }
}
