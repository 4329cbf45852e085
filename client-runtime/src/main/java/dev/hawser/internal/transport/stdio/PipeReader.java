package dev.hawser.internal.transport.stdio;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Reads a child's output in chunks, with as few system calls as its stream allows. For one thread.
 */
final class PipeReader {
  /** The size of the buffer in a process's stream. */
  private static final int BUFFER_BYTES = 8 << 10;

  /** What a pipe holds on Linux. */
  private static final int PIPE_BYTES = 64 << 10;

  /** After a chunk under this size, the next is expected to be small too. */
  private static final int SMALL = 1 << 10;

  private final InputStream pipe;
  private byte[] chunk = new byte[BUFFER_BYTES];
  private int length;

  PipeReader(InputStream pipe) {
    this.pipe = pipe;
  }

  /** Waits for the next chunk. Returns false at the end of the stream. */
  boolean next() throws IOException {
    if (length == BUFFER_BYTES && chunk.length == BUFFER_BYTES) {
      chunk = new byte[PIPE_BYTES];
    }
    length =
        pipe.read(
            chunk,
            0,
            length < SMALL && pipe instanceof BufferedInputStream ? awaitBuffered() : chunk.length);
    return length >= 0;
  }

  byte[] chunk() {
    return chunk;
  }

  int length() {
    return length;
  }

  /**
   * Fills the stream's buffer with one read, and returns how much to ask of it. Asked for more than
   * it has, the stream would first ask the system what else is available, and those two system
   * calls are a tenth of a small call's time.
   */
  private int awaitBuffered() throws IOException {
    pipe.mark(BUFFER_BYTES);
    long buffered = pipe.skip(BUFFER_BYTES);
    pipe.reset();
    return (int) Math.max(1, buffered);
  }
}
