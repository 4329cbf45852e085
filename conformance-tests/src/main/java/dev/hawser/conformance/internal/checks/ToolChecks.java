package dev.hawser.conformance.internal.checks;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.Json;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.internal.schema.SchemaDocument;
import dev.hawser.conformance.report.Level;
import dev.hawser.internal.hub.RawAccess;
import dev.hawser.internal.wire.BoundedSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The list of tools. None of these calls a listed one. */
final class ToolChecks {
  private ToolChecks() {}

  @Rule(
      id = "tools.list",
      section = "server/tools#listing-tools",
      expects = "A server that declares tools answers tools/list with an array of objects.",
      mend = "Return {\"tools\":[...]}, even if it is empty.")
  static void toolsList(Probe probe) {
    Listing.judged(probe, Listing.Kind.TOOLS).expectArrays();
  }

  @Rule(
      id = "tools.shape",
      section = "server/tools#tool",
      expects = "Each tool has a name, and its optional members have the correct types.",
      mend = "Leave out a member that has no value, rather than send null.")
  static void toolsShape(Probe probe) {
    for (Shape tool : tools(probe)) {
      Contents.described(tool.needs(String.class, "name"));
      tool.object("annotations")
          .may(Boolean.class, "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint");
    }
  }

  @Rule(
      id = "tools.input-schema",
      section = "server/tools#tool",
      expects = "Each tool has an inputSchema whose type is object.",
      mend = "Give a tool with no parameters {\"type\":\"object\"}.")
  static void toolsInputSchema(Probe probe) {
    tools(probe)
        .forEach(
            tool ->
                requireObjectType(
                    tool.needs(JsonObject.class, "inputSchema").object("inputSchema")));
  }

  @Rule(
      id = "tools.output-schema",
      revisions = Span.SINCE_JUNE_2025,
      section = "server/tools#output-schema",
      expects = "An outputSchema is an object, and before 2026-07-28 its type is object.",
      mend = "Wrap any other value in an object, or leave the schema out.")
  static void toolsOutputSchema(Probe probe) {
    for (Shape tool :
        Verdict.some(
            tools(probe).stream().filter(each -> each.has("outputSchema")),
            "no tool has an outputSchema")) {
      Shape schema = tool.object("outputSchema");
      if (!probe.revision().isStateless()) {
        requireObjectType(schema);
      }
    }
  }

  @Rule(
      id = "tools.valid-schemas",
      section = "basic#schema-validation",
      expects =
          "Each schema is valid in the JSON Schema dialect that it names, or in 2020-12 if it names none. Before 2025-11-25, draft-07 and draft-04 are also accepted.",
      mend = "Mend the keyword that is named, or name the schema's dialect in $schema.")
  static void toolsValidSchemas(Probe probe) {
    Schemas schemas = new Schemas(probe.revision());
    List<Shape> judged = new ArrayList<>();
    for (Shape tool : tools(probe)) {
      for (String member : List.of("inputSchema", "outputSchema")) {
        if (tool.json().get(member) instanceof JsonObject schema) {
          try {
            String fault = schemas.faultIn(schema);
            tool.expect(fault == null, member, "is not valid: " + fault);
            judged.add(tool);
          } catch (BoundedSchema.Unusable unknownDialect) {
            // A dialect that the suite lacks is no fault of the server's.
          }
        }
      }
    }
    Verdict.skipUnless(!judged.isEmpty(), "no tool has a schema in a known dialect");
  }

  @Rule(
      id = "tools.references",
      level = Level.ADVICE,
      section = "basic#ref-resolution",
      expects = "Each $ref in an input schema resolves within that schema.",
      mend = "Put the definition under $defs: clients fetch no other document.")
  static void toolsReferences(Probe probe) {
    for (Shape tool :
        Verdict.some(
            tools(probe).stream()
                .filter(
                    each -> !SchemaDocument.references(each.json().get("inputSchema")).isEmpty()),
            "no input schema has a $ref")) {
      JsonObject schema = tool.json().object("inputSchema");
      SchemaDocument.references(schema)
          .forEach(
              reference ->
                  tool.expect(
                      Schemas.resolves(reference, schema),
                      "inputSchema",
                      "refers to " + reference + ", which it does not hold"));
    }
  }

  @Rule(
      id = "tools.name-format",
      level = Level.SHOULD,
      revisions = Span.SINCE_NOVEMBER_2025,
      section = "server/tools#tool-names",
      expects = "A tool's name is 1 to 128 letters, digits, underscores, hyphens or dots.",
      mend = "Rename the tool, and put the readable name in title.")
  static void toolsNameFormat(Probe probe) {
    tools(probe)
        .forEach(
            tool ->
                tool.expect(
                    String.valueOf(tool.json().get("name")).matches("[A-Za-z0-9_.-]{1,128}"),
                    "name",
                    "has other characters, or another length"));
  }

  @Rule(
      id = "tools.name-unique",
      level = Level.SHOULD,
      section = "server/tools#tool-names",
      expects = "No two tools have the same name.",
      mend = "Give each tool a name of its own.")
  static void toolsNameUnique(Probe probe) {
    Set<String> names = new HashSet<>();
    tools(probe)
        .forEach(
            tool ->
                tool.expect(
                    !tool.has("name") || names.add(String.valueOf(tool.json().get("name"))),
                    "name",
                    "is that of an earlier tool"));
  }

  @Rule(
      id = "tools.described",
      level = Level.ADVICE,
      section = "server/tools#tool",
      expects = "Each tool has a description.",
      mend = "Say what the tool does: a model has little else to choose by.")
  static void toolsDescribed(Probe probe) {
    tools(probe)
        .forEach(
            tool ->
                tool.expect(
                    !requireNonNullElse(tool.json().string("description"), "").isBlank(),
                    "description",
                    "is missing"));
  }

  @Rule(
      id = "tools.stable-order",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      section = "server/tools#capabilities",
      expects = "The same tools are listed in the same order each time.",
      mend = "Sort the tools: a changing order defeats prompt caches.")
  static void toolsStableOrder(Probe probe) {
    Verdict.skipUnless(tools(probe).size() > 1, "it lists one tool");
    Listing first = Listing.judged(probe, Listing.Kind.TOOLS);
    for (int round = 0; round < 2; round++) {
      Listing again = Listing.read(probe.shared(), Listing.Kind.TOOLS);
      Verdict.skipUnless(
          Set.copyOf(again.keys()).equals(Set.copyOf(first.keys())), "its tools changed meanwhile");
      again
          .last()
          .expect(
              again.keys().equals(first.keys()),
              "the order was " + first.keys() + ", and then " + again.keys());
    }
  }

  @Rule(
      id = "tools.header-annotations",
      revisions = Span.STATELESS,
      section = "server/tools#x-mcp-header",
      expects =
          "Each x-mcp-header is a valid, unique header name. It annotates a string, integer or boolean whose path in the schema goes only through properties.",
      mend = "Mend the annotation: HTTP clients drop the tool otherwise.")
  static void toolsHeaderAnnotations(Probe probe) {
    for (Shape tool :
        Verdict.some(
            tools(probe).stream().filter(ToolChecks::mirrorsParameters),
            "no tool has an x-mcp-header")) {
      String problem = RawAccess.problemWithHeaders(tool.json().object("inputSchema"));
      tool.expect(problem == null, "inputSchema", "is invalid: " + problem);
    }
  }

  @Rule(
      id = "tools.unknown",
      level = Level.SHOULD,
      section = "server/tools#error-handling",
      expects = "A call of an unknown tool gets a JSON-RPC error.",
      mend = "Answer with error -32602. A result with isError is for a tool that ran.")
  static void toolsUnknown(Probe probe) {
    Reply reply = probe.ask("tools/call", callOfNothing(probe));
    reply.expect(reply.code() != 0, "it answered with " + reply.outcome());
  }

  /**
   * Returns the parameters of a call that runs no tool, and skips the check if it would run one.
   */
  static Map<String, ?> callOfNothing(Probe probe) {
    probe.require("tools");
    Verdict.skipUnless(
        Samples.ifAny(() -> tools(probe)).stream()
            .noneMatch(tool -> Samples.UNKNOWN.equals(tool.json().get("name"))),
        "it lists the name that was to be unknown");
    return Map.of("name", Samples.UNKNOWN, "arguments", Map.of());
  }

  static List<Shape> tools(Probe probe) {
    return Listing.items(probe, Listing.Kind.TOOLS);
  }

  private static boolean mirrorsParameters(Shape tool) {
    return Json.write(tool.json().get("inputSchema")).contains("\"x-mcp-header\"");
  }

  private static void requireObjectType(Shape schema) {
    schema.expect("object".equals(schema.json().get("type")), "type", "is not \"object\"");
  }
}
