package dev.hawser.lifecycle.internal;

import dev.hawser.api.Delivery;
import dev.hawser.api.McpException;
import java.util.ArrayList;
import java.util.List;

/** A registrant that counts how it was ended. */
final class FakeRequest implements Registrant {
  final List<McpException> abandonments = new ArrayList<>();

  @Override
  public String method() {
    return "tools/call";
  }

  @Override
  public Delivery withdraw() {
    return Delivery.UNKNOWN;
  }

  @Override
  public void abandoned(McpException cause, Delivery delivery) {
    abandonments.add(cause);
  }
}
