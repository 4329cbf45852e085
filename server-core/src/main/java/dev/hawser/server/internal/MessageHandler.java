package dev.hawser.server.internal;

import java.util.List;
import java.util.Map;

/** The server behind the fronts. It is called on I/O threads, so it must not block. */
public interface MessageHandler {
  void onMessage(Peer peer, Envelope message, Outlet outlet);

  /** The peer has gone. In the stateless era over HTTP each request is a peer of its own. */
  void onClosed(Peer peer);

  /** Handles one frame of a stream that all requests share. */
  default void onFrame(Peer peer, byte[] frame, Map<String, String> headers) {
    Map<String, Object> json = ServerJson.read(frame);
    List<Map<String, Object>> messages = json == null ? ServerJson.readBatch(frame) : List.of(json);
    if (messages.isEmpty()) {
      peer.push(ServerJson.error(null, -32700, "Parse error", null));
    }
    messages.forEach(
        message -> onMessage(peer, new Envelope(message, headers), Outlet.sharedWith(peer)));
  }
}
