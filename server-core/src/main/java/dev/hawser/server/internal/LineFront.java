package dev.hawser.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Map;

/** Serves one client that sends a message a line. */
public final class LineFront {
  private LineFront() {}

  /** Blocks until the input ends. */
  public static void serve(InputStream input, Peer peer, MessageHandler handler)
      throws IOException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(input, UTF_8));
    try {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!line.isBlank()) {
          handler.onFrame(peer, line.getBytes(UTF_8), Map.of());
        }
      }
    } finally {
      handler.onClosed(peer);
    }
  }
}
