package dev.hawser.conformance.internal.checks;

import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.Map;

/** Streamable HTTP in the handshake era. */
final class SessionChecks {
  private static final String ID = "mcp-session-id";

  private SessionChecks() {}

  @Rule(
      id = "http.notification-accepted",
      revisions = Span.HANDSHAKE,
      over = TransportKind.HTTP,
      section = "basic/transports#sending-messages-to-the-server",
      expects = "A notification that the server accepts gets status 202 and no body.",
      mend = "Answer notifications and responses with 202 Accepted.")
  static void httpNotificationAccepted(Probe probe) {
    Conversation conversation = NegotiationChecks.another(probe);
    Sent sent = conversation.confirm(conversation.initialize(probe.revision().id()));
    sent.expectStatus(202);
    sent.expect(sent.frames().isEmpty(), "the response has a body");
  }

  @Rule(
      id = "http.get-stream",
      revisions = Span.HANDSHAKE,
      over = TransportKind.HTTP,
      section = "basic/transports#listening-for-messages-from-the-server",
      expects = "A GET opens an event stream, or gets status 405.",
      mend = "Answer GET with 405 if the server has nothing to push.")
  static void httpGetStream(Probe probe) {
    Conversation conversation = probe.fresh();
    Map<String, String> headers = conversation.headers(JsonObject.EMPTY);
    headers.put("Accept", "text/event-stream");
    Sent get = conversation.line.request("GET", headers);
    Verdict.skipUnless(
        conversation.line.inbox.await(() -> get.status() != 0, probe.plan.timeout().dividedBy(4)),
        "no head came, and a server may hold it until it has an event");
    get.skipIfThrottled();
    get.expect(
        get.status() == 405 || (get.status() == 200 && get.mediaType().equals("text/event-stream")),
        "it answered HTTP " + get.status() + " " + get.mediaType());
  }

  @Rule(
      id = "http.unsupported-version",
      revisions = Span.HANDSHAKE_SINCE_JUNE_2025,
      over = TransportKind.HTTP,
      section = "basic/transports#protocol-version-header",
      expects = "A request with an unknown MCP-Protocol-Version gets status 400.",
      mend = "Check the header on every request after initialize.")
  static void httpUnsupportedVersion(Probe probe) {
    HeaderChecks.sendWith(probe, probe.shared().ping(), Conversation.VERSION_HEADER, "1999-01-01")
        .request()
        .expectStatus(400);
  }

  @Rule(
      id = "session.id-characters",
      revisions = Span.HANDSHAKE,
      over = TransportKind.HTTP,
      section = "basic/transports#session-management",
      expects = "A session id has only visible ASCII characters.",
      mend = "Use a random UUID, or encode the id.")
  static void sessionIdCharacters(Probe probe) {
    Sent greeting = withSession(probe);
    greeting.expect(greeting.header(ID).matches("[!-~]+"), "the session id has other characters");
  }

  @Rule(
      id = "session.id-unique",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      over = TransportKind.HTTP,
      section = "basic/transports#session-management",
      expects = "Each session id is unique, and too long to guess.",
      mend = "Use a random UUID.")
  static void sessionIdUnique(Probe probe) {
    String first = withSession(probe).header(ID);
    Sent second = NegotiationChecks.another(probe).initialize(probe.revision().id()).request();
    second.expect(!second.header(ID).equals(first), "two sessions got the same id");
    second.expect(
        first.length() >= 16, "the session id has only " + first.length() + " characters");
  }

  @Rule(
      id = "session.required",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      over = TransportKind.HTTP,
      section = "basic/transports#session-management",
      expects = "If the server requires a session, a request without a session id gets status 400.",
      mend = "Keep 404 for a session that has ended.")
  static void sessionRequired(Probe probe) {
    withSession(probe);
    Sent sent =
        HeaderChecks.sendWith(probe, probe.shared().ping(), Conversation.SESSION_HEADER, null)
            .request();
    Verdict.skipUnless(sent.status() != 200, "it does not need the session");
    sent.expectStatus(400);
  }

  @Rule(
      id = "session.ended",
      revisions = Span.HANDSHAKE,
      over = TransportKind.HTTP,
      section = "basic/transports#session-management",
      expects = "A request in a session that has ended gets status 404.",
      mend =
          "Answer an unknown session id with 404, which tells the client to start a new session.")
  static void sessionEnded(Probe probe) {
    withSession(probe);
    Conversation conversation = probe.fresh();
    Sent delete =
        conversation.taken(
            conversation.line.request("DELETE", conversation.headers(JsonObject.EMPTY)));
    Verdict.skipUnless(
        delete.status() / 100 == 2,
        "it answered DELETE with HTTP " + delete.status() + ", so no session could be ended");
    conversation.taken(conversation.send(conversation.ping()).asProvocation()).expectStatus(404);
  }

  private static Sent withSession(Probe probe) {
    Verdict.skipUnless(!probe.greeting().request().header(ID).isEmpty(), "it has no sessions");
    return probe.greeting().request();
  }
}
