package dev.hawser.conformance.internal.checks;

import dev.hawser.Json;
import dev.hawser.api.McpException;
import dev.hawser.api.TransportKind;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Messages;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.Map;

/** Agreeing on a revision, and what a stateless request must carry. */
final class NegotiationChecks {
  private static final String NO_REVISION = "1999-01-01";

  private NegotiationChecks() {}

  @Rule(
      id = "negotiation.same-version",
      revisions = Span.HANDSHAKE,
      section = "basic/lifecycle#version-negotiation",
      expects = "When the server is offered a revision that it supports, it answers with that one.",
      mend = "Echo the client's protocolVersion if the server supports it.")
  static void negotiationSameVersion(Probe probe) {
    Shape result = another(probe).initialize(probe.revision().id()).result();
    result.expect(
        probe.revision().id().equals(result.json().get("protocolVersion")),
        "protocolVersion",
        "is not the " + probe.revision() + " that it picked before");
  }

  @Rule(
      id = "negotiation.other-version",
      revisions = Span.HANDSHAKE,
      section = "basic/lifecycle#version-negotiation",
      expects = "When the server is offered an unknown revision, it names one that it supports.",
      mend =
          "Answer with the newest revision that the server supports, and do not echo an unknown one.")
  static void negotiationOtherVersion(Probe probe) {
    Reply reply = another(probe).initialize(NO_REVISION);
    reply.request().asProvocation();
    // The page's own example of an error lists them in its data.
    if (reply.json().object("error").object("data").elements("supported", String.class).isEmpty()) {
      reply
          .result()
          .expect(
              !reply.result().text("protocolVersion").equals(NO_REVISION),
              "protocolVersion",
              "is a revision that does not exist");
    }
  }

  @Rule(
      id = "negotiation.unsupported-version",
      revisions = Span.STATELESS,
      section = "basic/versioning#protocol-version-negotiation",
      expects =
          "A request in an unknown revision gets error -32022, which lists the supported revisions. Over HTTP, the status is 400.",
      mend = "Check the revision in _meta, and list the server's in data.supported.")
  static void negotiationUnsupportedVersion(Probe probe) {
    expectUnsupported(probe, probe.unopened(probe.plan.target()));
  }

  @Rule(
      id = "negotiation.every-request",
      revisions = Span.STATELESS,
      section = "basic#statelessness",
      expects =
          "The server checks the revision of every request, not only the first on a connection.",
      mend = "Check _meta on every request, and remember no revision for a connection.")
  static void negotiationEveryRequest(Probe probe) {
    Conversation conversation = probe.shared();
    conversation.await(conversation.send(Samples.someRequest(probe, conversation)));
    expectUnsupported(probe, conversation);
  }

  @Rule(
      id = "negotiation.another-client",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      over = {TransportKind.HTTP, TransportKind.SSE, TransportKind.WEBSOCKET},
      section = "basic/transports#streamable-http",
      expects = "The server serves more than one client.",
      mend = "Make a transport and a session for each initialize.")
  static void negotiationAnotherClient(Probe probe) {
    secondSession(probe, true);
  }

  /** Returns a new connection, and skips the check if the server takes no second session. */
  static Conversation another(Probe probe) {
    if (probe.transport != TransportKind.STDIO) {
      secondSession(probe, false);
    }
    return probe.unopened(probe.plan.target());
  }

  private static Shape secondSession(Probe probe, boolean isOwnCheck) {
    return probe.once(
        "a second session",
        isOwnCheck,
        () -> {
          // The first client stays while the second connects.
          probe.shared();
          Conversation second = secondConnection(probe);
          try {
            return second.initialize(probe.revision().id()).result();
          } finally {
            probe.excuseSilence(second);
          }
        });
  }

  private static Conversation secondConnection(Probe probe) {
    try {
      return probe.unopened(probe.plan.target());
    } catch (McpException refused) {
      int status = refused.httpStatus().orElse(0);
      if (status == 0 || status == 429) {
        throw refused;
      }
      throw Verdict.failed("it refused a second connection", "GET", "HTTP " + status);
    }
  }

  private static void expectUnsupported(Probe probe, Conversation conversation) {
    Reply reply =
        conversation.await(
            conversation
                .send(
                    Messages.withMeta(
                        Samples.someRequest(probe, conversation),
                        Conversation.META_VERSION,
                        NO_REVISION))
                .asProvocation());
    expectRefusal(probe, reply, -32022);
    reply.expect(
        !reply.json().object("error").object("data").elements("supported", String.class).isEmpty(),
        "error.data.supported lists no revision");
  }

  @Rule(
      id = "negotiation.required-meta",
      revisions = Span.STATELESS,
      section = "basic#_meta",
      expects =
          "A request without the client's capabilities gets error -32602. Over HTTP, the status is 400.",
      mend = "Check _meta on every request, and keep nothing from an earlier one.")
  static void negotiationRequiredMeta(Probe probe) {
    Conversation conversation = probe.shared();
    expectRefusal(
        probe,
        conversation.await(
            conversation
                .send(
                    Messages.withMeta(
                        Samples.someRequest(probe, conversation),
                        "io.modelcontextprotocol/clientCapabilities",
                        null))
                .asProvocation()),
        -32602);
  }

  @Rule(
      id = "negotiation.no-prior-request",
      revisions = Span.STATELESS,
      section = "basic#statelessness",
      expects =
          "The server answers a list request even if it is the first request on a new connection.",
      mend = "Do not wait for server/discover: a client need not send it.")
  static void negotiationNoPriorRequest(Probe probe) {
    Listing.Kind kind = Verdict.some(Listing.all(probe).stream(), "it has no list").get(0).kind();
    probe.unopened(probe.plan.target()).ask(kind.method, Map.of()).result();
  }

  @Rule(
      id = "negotiation.names-versions",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      section = "basic/versioning#backward-compatibility-with-initialization-based-versions",
      expects =
          "A server that speaks only stateless revisions names them in its error when it refuses initialize.",
      mend =
          "Put the supported revisions in the error, so that an older client can say what is wrong.")
  static void negotiationNamesVersions(Probe probe) {
    Reply refusal = probe.unspokenEra().greeting();
    refusal.expect(
        Json.write(refusal.json().get("error")).contains(probe.revision().id()),
        "the refusal does not name " + probe.revision());
  }

  @Rule(
      id = "negotiation.answers-probe",
      level = Level.ADVICE,
      revisions = Span.HANDSHAKE,
      section = "basic/lifecycle#initialization",
      expects =
          "A server that speaks only handshake revisions refuses server/discover. It does not ignore the request, exit or answer with a 5xx status.",
      mend =
          "Answer an unknown method with an error even before initialize, or newer clients are slow to connect.")
  static void negotiationAnswersProbe(Probe probe) {
    Reply reply = probe.unspokenEra().greeting();
    reply.expect(reply.request().status() < 500, "it answered HTTP " + reply.request().status());
    reply.expect(
        reply.json().get("error") != null || reply.request().status() >= 400,
        "it answered with " + reply.outcome());
  }

  private static void expectRefusal(Probe probe, Reply reply, int code) {
    reply.expectError(code);
    if (probe.transport == TransportKind.HTTP) {
      reply.request().expectStatus(400);
    }
  }
}
