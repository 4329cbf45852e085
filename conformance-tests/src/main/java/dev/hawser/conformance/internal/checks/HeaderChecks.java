package dev.hawser.conformance.internal.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Plan;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The headers of the stateless era that repeat parts of the body. */
final class HeaderChecks {
  private static final String NAME = "Mcp-Name";

  private HeaderChecks() {}

  @Rule(
      id = "headers.version",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#protocol-version-header",
      expects =
          "An MCP-Protocol-Version that differs from the body's gets status 400 and error -32020.",
      mend = "Compare the header with the revision in _meta.")
  static void headersVersion(Probe probe) {
    expectMismatch(
        sendWith(
            probe,
            Samples.someRequest(probe, probe.shared()),
            Conversation.VERSION_HEADER,
            "2025-11-25"));
  }

  @Rule(
      id = "headers.method",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#server-validation",
      expects = "An Mcp-Method that differs from the body's gets status 400 and error -32020.",
      mend = "Compare the header with the method, since a gateway may have acted on the header.")
  static void headersMethod(Probe probe) {
    expectMismatch(
        sendWith(probe, Samples.someRequest(probe, probe.shared()), "Mcp-Method", "hawser/other"));
  }

  @Rule(
      id = "headers.method-required",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#server-validation",
      expects = "A request without Mcp-Method gets status 400 and error -32020.",
      mend = "Refuse a request that lacks a required header.")
  static void headersMethodRequired(Probe probe) {
    expectMismatch(sendWith(probe, Samples.someRequest(probe, probe.shared()), "Mcp-Method", null));
  }

  @Rule(
      id = "headers.name",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#server-validation",
      expects =
          "An Mcp-Name that is missing, or differs from the body's, gets status 400 and error -32020.",
      mend = "Compare the header with params.name or params.uri.")
  static void headersName(Probe probe) {
    expectMismatch(sendWith(probe, named(probe), NAME, Samples.UNKNOWN + "-other"));
    expectMismatch(sendWith(probe, named(probe), NAME, null));
  }

  @Rule(
      id = "headers.encoded-name",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#value-encoding",
      expects = "An Mcp-Name in Base64 is decoded before it is compared.",
      mend = "Decode a value of the form =?base64?...?= first.")
  static void headersEncodedName(Probe probe) {
    Verdict.skipUnless(
        sendWith(probe, named(probe), NAME, Samples.UNKNOWN + "-other").code() == -32020,
        "it does not refuse an Mcp-Name that differs");
    Reply reply =
        sendWith(
            probe,
            named(probe),
            NAME,
            "=?base64?"
                + Base64.getEncoder().encodeToString(Samples.UNKNOWN.getBytes(UTF_8))
                + "?=");
    reply.expect(reply.code() != -32020, "it took the encoded name for another");
  }

  @Rule(
      id = "headers.parameter",
      revisions = Span.STATELESS,
      over = TransportKind.HTTP,
      section = "basic/transports/streamable-http#server-behavior-for-custom-headers",
      expects =
          "A call whose Mcp-Param headers differ from its arguments gets status 400 and error -32020.",
      mend = "Compare each x-mcp-header parameter with its header before the tool runs.")
  static void headersParameter(Probe probe) {
    Conversation conversation = probe.shared();
    for (Plan.ToolCall call : probe.plan.calls()) {
      JsonObject request = Calls.request(conversation, call);
      Map<String, String> right = Calls.headers(probe, conversation, request, call);
      Map<String, String> wrong = new LinkedHashMap<>(right);
      wrong.replaceAll((name, value) -> name.startsWith("Mcp-Param-") ? value + "1" : value);
      if (!wrong.equals(right)) {
        expectMismatch(conversation.awaitProvoked(conversation.send(request, wrong)));
        return;
      }
    }
    throw Verdict.skipped("no tool with an x-mcp-header was named with --call");
  }

  /** Sends a request with one header changed, or for null left out. */
  static Reply sendWith(Probe probe, JsonObject request, String header, @Nullable String value) {
    Conversation conversation = probe.shared();
    Map<String, String> headers = conversation.headers(request);
    headers.compute(header, (name, usual) -> value);
    return conversation.awaitProvoked(conversation.send(request, headers));
  }

  /** Returns a request that has a name, and can run nothing. */
  private static JsonObject named(Probe probe) {
    Verdict.skipUnless(
        probe.offers("prompts") || probe.offers("tools"), "it declares neither prompts nor tools");
    if (probe.offers("prompts")) {
      return probe
          .shared()
          .request("prompts/get", Map.of("name", Samples.UNKNOWN, "arguments", Map.of()));
    }
    Map<String, ?> call = ToolChecks.callOfNothing(probe);
    return probe.shared().request("tools/call", call);
  }

  private static void expectMismatch(Reply reply) {
    reply.expectError(-32020);
    reply.request().expectStatus(400);
  }
}
