package dev.hawser.internal.wire;

import dev.hawser.api.Limits;
import dev.hawser.internal.base.Faults;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The budget that all unfinished messages of one transport share. Safe for any thread. */
public final class Assembly {
  private final Limits limits;
  private final Faults faults;
  private final AtomicLong held = new AtomicLong();

  /** The array of the last large message. The next can use it, unless the collector comes first. */
  private final AtomicReference<@Nullable WeakReference<byte[]>> spare = new AtomicReference<>();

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

  /** Takes the spare array, if there is one. */
  byte @Nullable [] takeSpare() {
    WeakReference<byte[]> taken = spare.getAndSet(null);
    return taken == null ? null : taken.get();
  }

  /** Takes an array that its buffer will not touch again. */
  void offerSpare(byte[] array) {
    spare.set(new WeakReference<>(array));
  }
}
