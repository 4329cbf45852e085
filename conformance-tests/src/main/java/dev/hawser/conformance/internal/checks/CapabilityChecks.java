package dev.hawser.conformance.internal.checks;

import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a server declares, against what it does. */
final class CapabilityChecks {
  private CapabilityChecks() {}

  @Rule(
      id = "capabilities.shape",
      section = "schema#servercapabilities",
      expects = "Each capability is an object, and listChanged and subscribe are booleans.",
      mend = "Declare a capability as {} or with its features, not as true or null.")
  static void capabilitiesShape(Probe probe) {
    Shape capabilities = new Shape(probe.greeting()::expect, "capabilities", probe.capabilities());
    Stream.of("tools", "resources", "prompts", "logging", "completions")
        .forEach(name -> capabilities.object(name).may(Boolean.class, "listChanged", "subscribe"));
  }

  @Rule(
      id = "capabilities.declared",
      section = "server/tools#capabilities",
      expects = "A server that lists tools, resources or prompts declares that capability.",
      mend = "Declare it: clients do not ask for what is not declared.")
  static void capabilitiesDeclared(Probe probe) {
    boolean judged = false;
    for (Listing.Kind kind :
        Verdict.some(
            Listing.CORE.stream().filter(kind -> !probe.offers(kind.capability)),
            "it declares all three")) {
      // Silence on a method that it never offered is for the checks of JSON-RPC to judge.
      for (Reply reply : Samples.ifAny(() -> List.of(probe.ask(kind.method, Map.of())))) {
        reply.expect(
            reply.json().object("result").elements(kind.member, Object.class).isEmpty(),
            "it has " + kind.member + ", and does not declare " + kind.capability);
        judged = true;
      }
    }
    Verdict.skipUnless(judged, "no list that it does not declare was answered");
  }

  @Rule(
      id = "capabilities.set-level",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      section = "server/utilities/logging#setting-log-level",
      expects = "A server that declares logging accepts logging/setLevel.",
      mend = "Handle logging/setLevel, or do not declare logging.")
  static void capabilitiesSetLevel(Probe probe) {
    probe.require("logging");
    probe.ask("logging/setLevel", Map.of("level", "info")).result();
  }

  @Rule(
      id = "capabilities.unknown-level",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      section = "server/utilities/logging#error-handling",
      expects = "An unknown log level gets error -32602.",
      mend = "Check the level, and answer with invalid params.")
  static void capabilitiesUnknownLevel(Probe probe) {
    probe.require("logging");
    probe.ask("logging/setLevel", Map.of("level", Samples.UNKNOWN)).expectError(-32602);
  }
}
