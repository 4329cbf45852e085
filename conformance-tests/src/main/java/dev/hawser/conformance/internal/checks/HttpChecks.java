package dev.hawser.conformance.internal.checks;

import dev.hawser.api.McpException;
import dev.hawser.api.TransportKind;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Streamable HTTP, in either era. */
final class HttpChecks {
  private static final String FOREIGN = "http://hawser-check.invalid";

  private HttpChecks() {}

  @Rule(
      id = "http.origin",
      over = {TransportKind.HTTP, TransportKind.SSE},
      section = "basic/transports/streamable-http#security--endpoint",
      expects = "A request from a foreign Origin is refused.",
      mend =
          "Compare Origin with a list of those allowed. Otherwise any web page can reach the server by DNS rebinding.")
  static void httpOrigin(Probe probe) {
    Sent sent = fromForeignOrigin(probe);
    sent.expect(sent.status() / 100 == 4, "it answered HTTP " + sent.status());
  }

  @Rule(
      id = "http.origin-status",
      revisions = Span.SINCE_NOVEMBER_2025,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#security--endpoint",
      expects = "The refusal of a foreign Origin has status 403.",
      mend = "Answer with 403 Forbidden.")
  static void httpOriginStatus(Probe probe) {
    Sent sent = fromForeignOrigin(probe);
    Verdict.skipUnless(sent.status() / 100 == 4, "it does not refuse a foreign Origin");
    sent.expectStatus(403);
  }

  @Rule(
      id = "http.content-type",
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#sending-messages",
      expects = "The response to a request is application/json or text/event-stream.",
      mend = "Set Content-Type to one of the two.")
  static void httpContentType(Probe probe) {
    answered(probe)
        .forEach(
            sent ->
                sent.expect(
                    sent.mediaType().matches("application/json|text/event-stream"),
                    "its Content-Type is '" + sent.header("content-type") + "'"));
  }

  @Rule(
      id = "http.stream-ends",
      level = Level.SHOULD,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#receiving-messages",
      expects = "The event stream of a request ends after its response.",
      mend = "End the stream with the response, or each request holds a connection.")
  static void httpStreamEnds(Probe probe) {
    Conversation conversation = probe.shared();
    Sent sent =
        conversation.await(conversation.send(Samples.someRequest(probe, conversation))).request();
    Verdict.skipUnless(sent.mediaType().equals("text/event-stream"), "it answers in plain JSON");
    boolean ended =
        conversation.line.inbox.await(sent::hasEnded, probe.plan.timeout().dividedBy(2));
    conversation.line.inbox.skipIfOverLimit();
    sent.expect(ended, "the stream was still open");
  }

  @Rule(
      id = "http.no-buffering",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#receiving-messages",
      expects = "An event stream has the header X-Accel-Buffering: no.",
      mend = "Add the header, or a reverse proxy may hold events back.")
  static void httpNoBuffering(Probe probe) {
    Verdict.skipUnless(
        !probe.greeting().request().header("server").contains("nginx"),
        "nginx is in front of it, and removes that header");
    Verdict.some(
            answered(probe).stream().filter(sent -> sent.mediaType().equals("text/event-stream")),
            "it sent no event stream")
        .forEach(
            sent ->
                sent.expect(
                    sent.header("x-accel-buffering").equalsIgnoreCase("no"),
                    "the header is missing"));
  }

  @Rule(
      id = "http.unknown-method",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#protocol-version-header",
      expects = "An unknown method gets status 404 and error -32601.",
      mend = "Set the status as well as the error.")
  static void httpUnknownMethod(Probe probe) {
    Reply reply = RpcChecks.unknownMethod(probe, false);
    reply.request().expectStatus(404);
    reply.expectError(-32601);
  }

  @Rule(
      id = "http.only-post",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#earlier-streamable-http-revisions",
      expects = "A server that speaks only stateless revisions answers GET and DELETE with 405.",
      mend = "Answer every method but POST with 405.")
  static void httpOnlyPost(Probe probe) {
    probe.unspokenEra();
    Conversation conversation = probe.shared();
    Stream.of("GET", "DELETE")
        .forEach(
            method ->
                conversation
                    .taken(conversation.line.request(method, Map.of()).asProvocation())
                    .expectStatus(405));
  }

  @Rule(
      id = "http.no-session",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#earlier-streamable-http-revisions",
      expects =
          "A server that speaks only stateless revisions ignores Mcp-Session-Id, and never sends it.",
      mend = "Neither check nor echo that header.")
  static void httpNoSession(Probe probe) {
    probe.unspokenEra();
    Reply reply =
        HeaderChecks.sendWith(
            probe, probe.shared().ping(), Conversation.SESSION_HEADER, Samples.UNKNOWN);
    reply.expect(
        reply.isResult() && reply.request().header("mcp-session-id").isEmpty(),
        reply.isResult() ? "it sent a session id" : "it answered with " + reply.outcome());
  }

  @Rule(
      id = "websocket.origin",
      level = Level.ADVICE,
      over = TransportKind.WEBSOCKET,
      section = "basic/transports#custom-transports",
      expects = "An upgrade from a foreign Origin is refused.",
      mend = "Compare Origin with a list of those allowed. Browsers let any page open a WebSocket.")
  static void websocketOrigin(Probe probe) {
    // A server that refuses every second client would seem to check the Origin.
    probe.rest();
    try {
      probe.unopened(probe.plan.target().toBuilder().header("Origin", FOREIGN).build());
    } catch (McpException refused) {
      int status = refused.httpStatus().orElse(0);
      if (status / 100 == 4 && status != 429) {
        return;
      }
      throw refused;
    }
    throw Verdict.failed(
        "it accepted the upgrade", "GET\nUpgrade: websocket\nOrigin: " + FOREIGN, "HTTP 101");
  }

  private static Sent fromForeignOrigin(Probe probe) {
    return probe.once(
        "a request from a foreign Origin",
        true,
        () -> {
          if (!probe.revision().isStateless()) {
            // A server that refuses every second client would seem to check the Origin.
            NegotiationChecks.another(probe);
          }
          Conversation conversation = probe.bare(probe.plan.target());
          if (probe.transport == TransportKind.SSE) {
            return conversation.taken(
                conversation
                    .line
                    .request("GET", Map.of("Accept", "text/event-stream", "Origin", FOREIGN))
                    .asProvocation());
          }
          return conversation.greetWith(Map.of("Origin", FOREIGN));
        });
  }

  private static List<Sent> answered(Probe probe) {
    Samples.traffic(probe);
    return probe.inboxes().stream()
        .flatMap(inbox -> inbox.sent().stream())
        .filter(sent -> sent.id() != null && sent.status() / 100 == 2 && !sent.isProvocation())
        .toList();
  }
}
