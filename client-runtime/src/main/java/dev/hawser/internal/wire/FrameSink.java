package dev.hawser.internal.wire;

/** Takes whole frames. The bytes are valid only during the call. */
@FunctionalInterface
public interface FrameSink {
  void frame(byte[] bytes, int offset, int length);
}
