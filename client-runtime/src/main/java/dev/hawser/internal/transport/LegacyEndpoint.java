package dev.hawser.internal.transport;

/**
 * As the cause of a failed POST, says that the URL answered with the {@code endpoint} event of
 * legacy SSE.
 */
public final class LegacyEndpoint extends Exception {
  private static final long serialVersionUID = 1;

  public LegacyEndpoint() {
    super("the server sent an endpoint event", null, false, false);
  }
}
