package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Reads the frames that a server sends (RFC 6455, with no extension), and joins their fragments. A
 * message that lies within one frame and one chunk is not copied. For one thread.
 */
public final class WebSocketFramer {
  private static final int CONTINUATION = 0;
  private static final int TEXT = 1;
  private static final int BINARY = 2;
  private static final int CLOSE = 8;
  private static final int PING = 9;
  private static final int PONG = 10;

  private static final int FINAL = 0x80;
  private static final int RESERVED = 0x70;
  private static final int MASKED = 0x80;
  private static final int LONGEST_CONTROL = 125;
  private static final int LENGTH_IN_TWO_BYTES = 126;
  private static final int NO_STATUS = 1005;

  /** Hears the control frames that need an answer. */
  public interface Control {
    void ping(byte[] payload);

    /** Nothing is read after this. */
    void close(int status, String reason);
  }

  private final Assembly assembly;
  private final Faults faults;
  private final FrameSink sink;
  private final Control control;
  private final FrameBuffer message;
  private final ByteArrayOutputStream controlPayload = new ByteArrayOutputStream(0);

  // The frame that is being read.
  private int headerRead;
  private int headerLength = 2;
  private int opcode;
  private boolean last;
  private long payloadLeft;

  private boolean fragmented;
  private boolean closed;

  public WebSocketFramer(Assembly assembly, Faults faults, FrameSink sink, Control control) {
    this.assembly = assembly;
    this.faults = faults;
    this.sink = sink;
    this.control = control;
    message = assembly.newBuffer();
  }

  /**
   * Takes the next chunk.
   *
   * @throws McpException {@code LIMIT_EXCEEDED} or {@code PROTOCOL_VIOLATION}, after which the
   *     framer must not be used
   */
  public void feed(byte[] chunk, int offset, int length) {
    int end = offset + length;
    int at = offset;
    while (at < end && !closed) {
      while (at < end && headerRead < headerLength) {
        readHeader(chunk[at++] & 0xFF);
      }
      if (headerRead == headerLength) {
        int piece = (int) Math.min(payloadLeft, end - at);
        readPayload(chunk, at, piece);
        at += piece;
      }
    }
  }

  /** Returns the bytes of the message that is not finished. */
  public int unfinishedBytes() {
    return message.size();
  }

  private void readHeader(int next) {
    switch (headerRead++) {
      case 0 -> readKind(next);
      case 1 -> {
        require((next & MASKED) == 0, "it is masked");
        require(opcode < CLOSE || next <= LONGEST_CONTROL, "a control frame is over 125 bytes");
        headerLength = next < LENGTH_IN_TWO_BYTES ? 2 : next == LENGTH_IN_TWO_BYTES ? 4 : 10;
        payloadLeft = headerLength == 2 ? next : 0;
      }
      default -> payloadLeft = payloadLeft << 8 | next;
    }
    if (headerRead == headerLength) {
      checkLength();
    }
  }

  private void readKind(int first) {
    opcode = first & 0x0F;
    last = (first & FINAL) != 0;
    require((first & RESERVED) == 0, "it uses an extension that was not agreed");
    switch (opcode) {
      case TEXT -> require(!fragmented, "a message begins before the last has ended");
      case CONTINUATION -> require(fragmented, "it continues no message");
      case CLOSE, PING, PONG -> require(last, "a control frame is fragmented");
      case BINARY ->
          throw faults.error(
              ErrorCode.PROTOCOL_VIOLATION,
              "the server sent a binary WebSocket frame; MCP messages are text");
      default -> throw malformed("its opcode " + opcode + " is reserved");
    }
  }

  private void checkLength() {
    require(payloadLeft >= 0, "its length is negative");
    require(
        headerLength == 2 || payloadLeft >= (headerLength == 4 ? LENGTH_IN_TWO_BYTES : 1 << 16),
        "its length is not in its shortest form");
    if (opcode < CLOSE) {
      // Alone first, since the sum may overflow.
      assembly.checkSize(payloadLeft);
      assembly.checkSize(message.size() + payloadLeft);
    }
  }

  private void readPayload(byte[] chunk, int offset, int length) {
    payloadLeft -= length;
    boolean whole = payloadLeft == 0;
    if (whole) {
      headerRead = 0;
      headerLength = 2;
    }
    if (opcode < CLOSE) {
      fragmented = !last;
      message.add(chunk, offset, length, whole && last, sink);
    } else {
      controlPayload.write(chunk, offset, length);
      if (whole) {
        takeControl();
      }
    }
  }

  private void takeControl() {
    byte[] payload = controlPayload.toByteArray();
    controlPayload.reset();
    if (opcode == PING) {
      control.ping(payload);
    } else if (opcode == CLOSE) {
      require(payload.length != 1, "its close status is cut short");
      closed = true;
      if (payload.length == 0) {
        control.close(NO_STATUS, "");
      } else {
        control.close(
            ByteBuffer.wrap(payload).getChar(), new String(payload, 2, payload.length - 2, UTF_8));
      }
    }
  }

  private void require(boolean condition, String complaint) {
    if (!condition) {
      throw malformed(complaint);
    }
  }

  private McpException malformed(String complaint) {
    return faults.error(
        ErrorCode.PROTOCOL_VIOLATION, "a WebSocket frame is malformed: " + complaint);
  }
}
