package dev.hawser.server.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/** The Streamable HTTP endpoint, for both eras. Confined to the event loop. */
final class StreamableHttpFront {
  private static final String SESSION_HEADER = "mcp-session-id";

  private final MessageHandler handler;
  private final HttpFronts.Options options;
  private final Map<String, HttpSession> sessions = new HashMap<>();

  StreamableHttpFront(MessageHandler handler, HttpFronts.Options options) {
    this.handler = handler;
    this.options = options;
  }

  void handle(HttpCall call) {
    String method = call.request().method().name();
    if (method.equals("POST")) {
      post(call);
    } else if (options.handshake() && method.equals("GET") && options.pushStream()) {
      inSession(call, session -> session.listen(call));
    } else if (options.handshake() && method.equals("DELETE")) {
      inSession(
          call,
          session -> {
            sessions.values().remove(session);
            session.end();
            handler.onClosed(session);
            call.answer(200);
          });
    } else {
      call.answer(405);
    }
  }

  void forgetSessions() {
    sessions.values().forEach(handler::onClosed);
    sessions.clear();
  }

  private void post(HttpCall call) {
    Envelope message = call.message();
    if (message == null && !call.batch().isEmpty() && options.handshake()) {
      inSession(call, session -> postInSession(call, call.batch(), session));
    } else if (message == null) {
      call.answer(400, ServerJson.error(null, -32700, "Parse error", null));
    } else if (options.stateless()
        && (message.statelessRevision() != null || !options.handshake())) {
      postStateless(call, message);
    } else if (message.method().equals("initialize")) {
      String id = UUID.randomUUID().toString();
      HttpSession session = new HttpSession(call, options.resumable());
      sessions.put(id, session);
      call.request().response().putHeader(SESSION_HEADER, id);
      postInSession(call, List.of(message), session);
    } else {
      inSession(call, session -> postInSession(call, List.of(message), session));
    }
  }

  private void postInSession(HttpCall call, List<Envelope> messages, HttpSession session) {
    int requests = (int) messages.stream().filter(Envelope::isRequest).count();
    PostOutlet outlet = new PostOutlet(call, session::newStream, requests);
    if (requests > 1 || (requests == 1 && options.streamedReplies())) {
      outlet.stream();
    }
    messages.forEach(
        message ->
            handler.onMessage(
                session, message, message.isRequest() ? outlet : Outlet.sharedWith(session)));
    if (requests == 0) {
      call.answer(202);
    }
  }

  private void postStateless(HttpCall call, Envelope message) {
    String mismatch =
        message.statelessRevision() == null ? null : MirroredHeaders.mismatch(message);
    if (mismatch != null) {
      call.answer(
          400, ServerJson.error(message.id(), -32020, "Header mismatch: " + mismatch, null));
      return;
    }
    PostOutlet post = new PostOutlet(call, () -> new EventStream(null), 1);
    StatelessRequest request = new StatelessRequest(post, options.streamedReplies());
    // Closing the response is how this era cancels.
    call.request().response().closeHandler(nothing -> handler.onClosed(request));
    handler.onMessage(request, message, request);
    if (!message.isRequest()) {
      call.answer(202);
    }
  }

  private void inSession(HttpCall call, Consumer<HttpSession> action) {
    String id = call.headers().get(SESSION_HEADER);
    HttpSession session = sessions.get(id);
    String revision = call.headers().get("mcp-protocol-version");
    if (session != null && revision != null && !options.revisions().contains(revision)) {
      call.refuse(400, "Unsupported protocol version");
    } else if (session != null) {
      action.accept(session);
    } else if (id == null) {
      call.refuse(400, "Not initialized");
    } else {
      call.refuse(404, "Session not found");
    }
  }

  /**
   * A request of the stateless era, which is its own peer. Its stream waits for the status to be
   * known.
   */
  private final class StatelessRequest implements Peer, Outlet {
    private final PostOutlet post;
    private final boolean streamed;

    StatelessRequest(PostOutlet post, boolean streamed) {
      this.post = post;
      this.streamed = streamed;
    }

    @Override
    public String transport() {
      return "http";
    }

    @Override
    public void push(byte[] message) {
      post.send(message);
    }

    @Override
    public void send(byte[] message) {
      post.send(message);
    }

    @Override
    public void end(byte[] reply, int status) {
      if (streamed && status == 200) {
        post.openLater();
      }
      post.end(reply, status);
      handler.onClosed(this);
    }

    @Override
    public void cut() {
      post.cut();
    }
  }
}
