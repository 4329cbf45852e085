package dev.hawser.conformance.internal.checks;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.report.Level;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a server says of itself. */
final class GreetingChecks {
  private GreetingChecks() {}

  @Rule(
      id = "lifecycle.opens",
      needsNoSession = true,
      section = "basic/versioning",
      expects = "The server answers initialize or server/discover with a result.",
      mend = "Answer the first request. If the server wants credentials, give them to the suite.")
  static void lifecycleOpens(Probe probe) {
    if (probe.whyNoSession().isPresent()) {
      throw probe.whyNoSession().orElseThrow();
    }
  }

  @Rule(
      id = "lifecycle.initialize-result",
      revisions = Span.HANDSHAKE,
      section = "basic/lifecycle#initialization",
      expects =
          "The result of initialize has a known protocolVersion, the capabilities, and a serverInfo with a name and a version.",
      mend = "Return all three members.")
  static void lifecycleInitializeResult(Probe probe) {
    Shape result =
        probe
            .greeting()
            .result()
            .needs(JsonObject.class, "capabilities", "serverInfo")
            .may(String.class, "instructions");
    result.object("serverInfo").needs(String.class, "name", "version");
    result.expect(
        result.text("protocolVersion").equals(probe.revision().id()),
        "protocolVersion",
        "is no revision that begins with initialize");
  }

  @Rule(
      id = "lifecycle.discover-result",
      revisions = Span.STATELESS,
      section = "server/discover#response",
      expects =
          "The result of server/discover has capabilities, and its supportedVersions includes the revision of the request.",
      mend = "Return both members, and list every revision that the server speaks.")
  static void lifecycleDiscoverResult(Probe probe) {
    Shape result =
        probe
            .greeting()
            .result()
            .needs(JsonObject.class, "capabilities")
            .needs(List.class, "supportedVersions")
            .may(String.class, "instructions");
    result.expect(
        result.json().elements("supportedVersions", String.class).contains(probe.revision().id()),
        "supportedVersions",
        "lacks " + probe.revision());
  }

  @Rule(
      id = "lifecycle.server-info",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      section = "server/discover#discoverresult",
      expects = "The result of server/discover names the server in _meta.",
      mend =
          "Add io.modelcontextprotocol/serverInfo, with a name and a version, to the _meta of results.")
  static void lifecycleServerInfo(Probe probe) {
    String key = "io.modelcontextprotocol/serverInfo";
    probe
        .greeting()
        .result()
        .object("_meta")
        .needs(JsonObject.class, key)
        .object(key)
        .needs(String.class, "name", "version");
  }

  @Rule(
      id = "lifecycle.ping",
      revisions = Span.HANDSHAKE,
      section = "basic/utilities/ping#behavior-requirements",
      expects = "The server answers ping with an empty result.",
      mend = "Answer ping with {}.")
  static void lifecyclePing(Probe probe) {
    Reply reply = probe.ask("ping", Map.of());
    reply.expect(
        Set.of("_meta", "resultType").containsAll(reply.result().json().keySet()),
        "the result is not empty");
  }
}
