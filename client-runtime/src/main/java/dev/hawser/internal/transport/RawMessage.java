package dev.hawser.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.McpException;
import java.util.Map;

/** Any bytes as a message. */
public final class RawMessage extends Outbound {
  private final byte[] bytes;

  public RawMessage(String text) {
    bytes = text.getBytes(UTF_8);
  }

  @Override
  public long id() {
    return 0;
  }

  @Override
  public String method() {
    return "";
  }

  @Override
  public byte[] bytes() {
    return bytes;
  }

  @Override
  public Map<String, String> headers() {
    return Map.of();
  }

  @Override
  public Lane lane() {
    return Lane.CONTROL;
  }

  @Override
  public void failed(McpException failure) {
    // The listener hears of the transport's end.
  }
}
