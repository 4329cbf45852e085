package dev.hawser.conformance.internal.checks;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Messages;
import dev.hawser.conformance.internal.Plan;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import dev.hawser.internal.wire.BoundedSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The results of the calls that the user has allowed. */
final class CallChecks {
  private static final int MOST_PARAMETERS = 20;

  private CallChecks() {}

  @Rule(
      id = "calls.answered",
      section = "server/tools#calling-tools",
      expects = "A call of a listed tool is answered.",
      mend = "Reply to every call; report a failure as a result with isError.")
  static void callsAnswered(Probe probe) {
    Calls.made(probe, true);
  }

  @Rule(
      id = "calls.succeed",
      section = "server/tools#calling-tools",
      expects =
          "Each tool that you ask the suite to call is listed. A --call succeeds, and a --failing-call fails.",
      mend =
          "Mend the tool, or the name and the arguments. Name a call that is meant to fail with --failing-call.")
  static void callsSucceed(Probe probe) {
    Verdict.skipUnless(!probe.plan.calls().isEmpty(), "no tool was named with --call");
    List<String> names =
        Samples.ifAny(() -> ToolChecks.tools(probe)).stream()
            .map(tool -> String.valueOf(tool.json().get("name")))
            .toList();
    for (Plan.ToolCall call : probe.plan.calls()) {
      if (!names.contains(call.tool())) {
        throw Verdict.failed(
            "it does not list the tool " + call.tool(), "tools/list", String.join(", ", names));
      }
    }
    List<Outcome> outcomes = probe.plan.calls().stream().map(call -> outcome(probe, call)).toList();
    for (Outcome outcome : outcomes) {
      String failure = outcome.failure();
      outcome
          .reply()
          .expect(
              outcome.isUnfinished() || outcome.call().fails() == (failure != null),
              outcome.call().tool()
                  + (failure == null
                      ? " succeeded, and was expected to fail"
                      : " answered with " + failure));
    }
    Verdict.skipUnless(
        !outcomes.stream().allMatch(Outcome::isUnfinished),
        "each call asked for input, which the suite cannot give");
  }

  @Rule(
      id = "calls.invalid-arguments",
      section = "server/tools#security-considerations",
      expects =
          "A call with an argument of the wrong type gets an error, or a result with isError.",
      mend = "Validate the arguments against the inputSchema before the tool runs.")
  static void callsInvalidArguments(Probe probe) {
    for (Plan.ToolCall call :
        Verdict.some(
            Calls.direct(probe).stream()
                .filter(call -> !call.fails())
                .flatMap(call -> spoil(probe, call).stream()),
            "no tool was given an argument that has a type and is no flag")) {
      Conversation conversation = probe.shared();
      Reply reply = conversation.awaitProvoked(Calls.start(probe, conversation, call));
      reply.expect(
          !reply.isResult() || reply.json().object("result").isTrue("isError"),
          call.tool() + " took arguments that its schema refuses");
    }
  }

  @Rule(
      id = "calls.result",
      section = "server/tools#tool-result",
      expects =
          "A tool's result has content, and each block has the members that its type requires.",
      mend = "Return {\"content\":[{\"type\":\"text\",\"text\":...}]}, with binary data in Base64.")
  static void callsResult(Probe probe) {
    for (Shape result : results(probe)) {
      result
          .needs(List.class, "content")
          .may(Boolean.class, "isError")
          .objects("content")
          .forEach(block -> Contents.block(block, probe.revision()));
    }
  }

  @Rule(
      id = "calls.structured-content",
      revisions = Span.SINCE_JUNE_2025,
      section = "server/tools#output-schema",
      expects = "A tool with an outputSchema returns structuredContent that matches it.",
      mend = "Return structuredContent, and keep it and the schema in step.")
  static void callsStructuredContent(Probe probe) {
    for (Calls.Made made :
        Verdict.some(
            Calls.made(probe, false).stream()
                .filter(
                    each ->
                        Calls.definition(probe, each.call()).get("outputSchema")
                                instanceof JsonObject
                            && !Samples.ifAny(() -> Samples.complete(List.of(each.reply()), "call"))
                                .isEmpty()
                            && !each.reply().result().json().isTrue("isError")),
            "no tool with an outputSchema succeeded")) {
      Shape result = made.reply().result();
      result.expect(result.has("structuredContent"), "structuredContent", "is missing");
      try {
        String mismatch =
            new BoundedSchema(Calls.definition(probe, made.call()).object("outputSchema"))
                .mismatch(result.json().get("structuredContent"), () -> false);
        result.expect(mismatch == null, "structuredContent", "does not match: " + mismatch);
      } catch (BoundedSchema.Unusable e) {
        throw Verdict.skipped(
            "the outputSchema of " + made.call().tool() + " cannot be used: " + e.getMessage());
      }
    }
  }

  @Rule(
      id = "calls.text-form",
      level = Level.SHOULD,
      revisions = Span.SINCE_JUNE_2025,
      section = "server/tools#structured-content",
      expects = "A result with structuredContent has a text block too.",
      mend = "Add the serialized JSON as text, for clients that read only content.")
  static void callsTextForm(Probe probe) {
    for (Shape result :
        Verdict.some(
            results(probe).stream().filter(each -> each.has("structuredContent")),
            "no result has structuredContent")) {
      result.expect(
          result.elements("content").stream()
              .anyMatch(block -> "text".equals(block.json().get("type"))),
          "content",
          "has no text");
    }
  }

  private static Outcome outcome(Probe probe, Plan.ToolCall call) {
    if (Tasks.isRequired(probe, call)) {
      return Tasks.run(probe, call).outcome();
    }
    Reply reply =
        Calls.made(probe, true).stream()
            .filter(made -> made.call().equals(call))
            .findFirst()
            .orElseThrow()
            .reply();
    return reply.code() == Tasks.MISSING_CAPABILITY && probe.offers(Tasks.EXTENSION)
        ? Tasks.run(probe, call).outcome()
        : new Outcome(call, reply, reply.json());
  }

  /**
   * Returns the call with one value of the wrong type. No argument is added or left out, and no
   * flag is touched, since a tool that does not validate might then act on more than was allowed.
   */
  private static Optional<Plan.ToolCall> spoil(Probe probe, Plan.ToolCall call) {
    JsonObject schema = Calls.definition(probe, call).object("inputSchema");
    JsonObject parameters = schema.object("properties");
    try {
      BoundedSchema validator = new BoundedSchema(schema);
      if (validator.mismatch(call.arguments(), () -> false) != null) {
        return Optional.empty();
      }
      for (String name :
          call.arguments().keySet().stream()
              .filter(given -> !(call.arguments().get(given) instanceof Boolean))
              .limit(MOST_PARAMETERS)
              .toList()) {
        Object wrong =
            "object".equals(parameters.object(name).get("type"))
                ? Samples.UNKNOWN
                : Map.of(Samples.UNKNOWN, true);
        JsonObject arguments = Messages.with(call.arguments(), name, wrong);
        if (!parameters.object(name).containsKey("x-mcp-header")
            && validator.mismatch(arguments, () -> false) != null) {
          return Optional.of(new Plan.ToolCall(call.tool(), arguments, true));
        }
      }
      return Optional.empty();
    } catch (BoundedSchema.Unusable judgedByAnotherCheck) {
      return Optional.empty();
    }
  }

  private static List<Shape> results(Probe probe) {
    return Samples.complete(
        Calls.made(probe, false).stream().map(Calls.Made::reply).toList(), "call");
  }
}
