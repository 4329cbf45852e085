package dev.hawser.internal.wire;

import dev.hawser.api.Limits;
import dev.hawser.internal.base.Faults;
import java.util.concurrent.atomic.AtomicLong;

/** The budget that all unfinished messages of one transport share. Safe for any thread. */
public final class Assembly {
  private final Limits limits;
  private final Faults faults;
  private final AtomicLong held = new AtomicLong();

  public Assembly(Limits limits, Faults faults) {
    this.limits = limits;
    this.faults = faults;
  }

  public FrameBuffer newBuffer() {
    return new FrameBuffer(this);
  }

  int maxMessageBytes() {
    return limits.maxMessageBytes();
  }

  /** Refuses a message that has reached this size, if that is too large. */
  public void checkSize(long size) {
    if (size > limits.maxMessageBytes()) {
      throw faults.limit("maxMessageBytes", limits.maxMessageBytes(), "a message");
    }
  }

  void reserve(int bytes) {
    if (held.addAndGet(bytes) > limits.maxAssemblyBytes()) {
      release(bytes);
      throw faults.limit(
          "maxAssemblyBytes", limits.maxAssemblyBytes(), "the sum of unfinished messages");
    }
  }

  void release(int bytes) {
    held.addAndGet(-bytes);
  }
}
