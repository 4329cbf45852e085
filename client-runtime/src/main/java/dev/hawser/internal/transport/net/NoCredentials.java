package dev.hawser.internal.transport.net;

/**
 * As the cause of a failure, says that the helper or the hook failed. The connection itself may be
 * sound.
 */
final class NoCredentials extends Exception {
  private static final long serialVersionUID = 1;

  NoCredentials() {
    super("no credentials could be got", null, false, false);
  }
}
