package dev.hawser.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The HTTP+SSE transport of 2024-11-05: a GET stream, and a POST endpoint for each. Confined to the
 * event loop.
 */
final class LegacySseFront {
  private final MessageHandler handler;
  private final Map<String, Peer> sessions = new HashMap<>();

  LegacySseFront(MessageHandler handler) {
    this.handler = handler;
  }

  void openStream(HttpCall call) {
    if (!call.request().method().equals(HttpMethod.GET)) {
      call.answer(405);
      return;
    }
    String id = UUID.randomUUID().toString();
    HttpServerResponse response = call.beginEvents();
    Peer peer =
        new Peer() {
          @Override
          public String transport() {
            return "sse";
          }

          @Override
          public void push(byte[] message) {
            call.later(
                () -> {
                  if (!response.closed()) {
                    response.write(HttpCall.event("event: message\n", message));
                  }
                });
          }

          @Override
          public void cut() {
            call.later(() -> call.request().connection().close());
          }
        };
    sessions.put(id, peer);
    response.closeHandler(
        nothing -> {
          sessions.remove(id);
          handler.onClosed(peer);
        });
    response.write(
        HttpCall.event("event: endpoint\n", ("/message?session_id=" + id).getBytes(UTF_8)));
  }

  void post(HttpCall call) {
    String id = call.request().getParam("session_id");
    Peer peer = sessions.get(id);
    Envelope message = call.message();
    if (!call.request().method().equals(HttpMethod.POST)) {
      call.answer(405);
    } else if (id == null || (message == null && call.batch().isEmpty())) {
      call.refuse(400, "Expected a session_id and a JSON-RPC message");
    } else if (peer == null) {
      call.refuse(404, "Session not found");
    } else {
      (message == null ? call.batch() : List.of(message))
          .forEach(each -> handler.onMessage(peer, each, Outlet.sharedWith(peer)));
      call.answer(202);
    }
  }

  void forgetSessions() {
    sessions.values().forEach(handler::onClosed);
    sessions.clear();
  }
}
