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

/** Resources and their templates. */
final class ResourceChecks {
  private static final String MISSING = "hawser-check://no/such/resource";

  private ResourceChecks() {}

  @Rule(
      id = "resources.list",
      section = "server/resources#listing-resources",
      expects = "A server that declares resources answers resources/list with an array of objects.",
      mend = "Return {\"resources\":[...]}, even if it is empty.")
  static void resourcesList(Probe probe) {
    Listing.judged(probe, Listing.Kind.RESOURCES).expectArrays();
  }

  @Rule(
      id = "resources.shape",
      section = "server/resources#resource",
      expects =
          "Each resource has a uri and a name, and its optional members have the correct types.",
      mend = "Add what is missing, and leave out a member that has no value.")
  static void resourcesShape(Probe probe) {
    Listing.items(probe, Listing.Kind.RESOURCES)
        .forEach(
            resource ->
                Contents.described(
                    resource.needs(String.class, "uri", "name").may(Number.class, "size")));
  }

  @Rule(
      id = "resources.uri",
      section = "server/resources#custom-uri-schemes",
      expects = "Each resource's uri is valid under RFC 3986.",
      mend = "Give it a scheme, and percent-encode spaces and other special characters.")
  static void resourcesUri(Probe probe) {
    for (Shape resource :
        Verdict.some(
            Listing.items(probe, Listing.Kind.RESOURCES).stream()
                .filter(each -> each.json().string("uri") != null),
            "no resource has a uri")) {
      resource.expect(
          resource
              .text("uri")
              .matches(
                  "[A-Za-z][A-Za-z0-9+.-]*:(?:[-\\w.~:/?#\\[\\]@!$&'()*+,;=]++|%\\p{XDigit}{2})*+"),
          "uri",
          "is no URI");
    }
  }

  @Rule(
      id = "resources.templates-list",
      level = Level.ADVICE,
      section = "server/resources#resource-templates",
      expects = "A server that declares resources answers resources/templates/list.",
      mend =
          "Return {\"resourceTemplates\":[]}: clients cannot tell beforehand that there are none.")
  static void resourcesTemplatesList(Probe probe) {
    Listing.judged(probe, Listing.Kind.TEMPLATES).expectArrays();
  }

  @Rule(
      id = "resources.templates-shape",
      section = "server/resources#resource-templates",
      expects = "Each template has a name, and a uriTemplate that is valid under RFC 6570.",
      mend = "Add what is missing, and close every brace.")
  static void resourcesTemplatesShape(Probe probe) {
    for (Shape template : Listing.items(probe, Listing.Kind.TEMPLATES)) {
      Contents.described(template.needs(String.class, "name"));
      template.expect(
          template.text("uriTemplate").matches("(?:[^{}\\s]++|\\{[+#./;?&]?[\\w.%,:*-]++})*+"),
          "uriTemplate",
          "is no URI template");
    }
  }

  @Rule(
      id = "resources.readable",
      level = Level.SHOULD,
      section = "server/resources#reading-resources",
      expects = "A resource that is listed can be read.",
      mend = "Serve each resource that is listed, or do not list it.")
  static void resourcesReadable(Probe probe) {
    Samples.reads(probe, true).forEach(Reply::result);
  }

  @Rule(
      id = "resources.contents",
      section = "server/resources#resource-contents",
      expects =
          "Reading a resource returns contents, each with a uri and either text or a blob in Base64.",
      mend = "Return {\"contents\":[{\"uri\":...,\"text\":...}]}.")
  static void resourcesContents(Probe probe) {
    Samples.complete(Samples.reads(probe, false), "read")
        .forEach(
            result ->
                result
                    .needs(List.class, "contents")
                    .objects("contents")
                    .forEach(Contents::resource));
  }

  @Rule(
      id = "resources.not-found",
      revisions = Span.STATELESS,
      section = "server/resources#error-handling",
      expects = "Reading a resource that does not exist gets error -32602.",
      mend = "Answer with invalid params, and never with empty contents.")
  static void resourcesNotFound(Probe probe) {
    readMissing(probe).expectError(-32602);
  }

  @Rule(
      id = "resources.not-found-code",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      section = "server/resources#error-handling",
      expects =
          "Reading a resource that does not exist gets error -32002, or the -32602 that has replaced it.",
      mend = "Answer with one of those codes, and never with empty contents.")
  static void resourcesNotFoundCode(Probe probe) {
    Reply reply = readMissing(probe);
    if (reply.code() != -32602) {
      reply.expectError(-32002);
    }
  }

  private static Reply readMissing(Probe probe) {
    probe.require("resources");
    Reply reply = probe.ask("resources/read", Map.of("uri", MISSING));
    Verdict.skipUnless(
        reply.json().object("result").elements("contents", Object.class).isEmpty(),
        "it has contents for any URI");
    return reply;
  }
}
