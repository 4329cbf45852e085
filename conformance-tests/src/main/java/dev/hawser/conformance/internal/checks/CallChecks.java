package dev.hawser.conformance.internal.checks;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Frame;
import dev.hawser.conformance.internal.Inbox;
import dev.hawser.conformance.internal.Plan;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import dev.hawser.internal.hub.RawAccess;
import dev.hawser.internal.wire.BoundedSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** The calls that the user has allowed: their results, their progress and their cancellation. */
final class CallChecks {
  private static final String PROGRESS = "notifications/progress";
  private static final int TOOL_TIME_FACTOR = 6;

  /** A call that was made, with the progress that came before its reply. */
  record Made(Plan.ToolCall call, Reply reply, List<Frame> progress, Duration afterFirstProgress) {}

  private CallChecks() {}

  @Rule(
      id = "calls.answered",
      section = "server/tools#calling-tools",
      expects = "A call of a listed tool is answered.",
      mend = "Reply to every call; report a failure as a result with isError.")
  static void callsAnswered(Probe probe) {
    calls(probe, true);
  }

  @Rule(
      id = "calls.result",
      section = "server/tools#tool-result",
      expects = "A tool's result has content, and each block has the members of its type.",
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
    for (Made made :
        Verdict.some(
            calls(probe, false).stream()
                .filter(
                    each ->
                        definition(probe, each.call()).get("outputSchema") instanceof JsonObject
                            && !Samples.ifAny(() -> Samples.complete(List.of(each.reply()), "call"))
                                .isEmpty()
                            && !each.reply().result().json().isTrue("isError")),
            "no tool with an outputSchema succeeded")) {
      Shape result = made.reply().result();
      result.expect(result.has("structuredContent"), "structuredContent", "is missing");
      try {
        String mismatch =
            new BoundedSchema(definition(probe, made.call()).object("outputSchema"))
                .mismatch(result.json().get("structuredContent"));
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

  @Rule(
      id = "progress.token",
      section = "basic/patterns/progress#behavior-requirements",
      expects = "Progress carries the token of a request, unchanged.",
      mend = "Copy _meta.progressToken as it came, and send no progress without one.")
  static void progressToken(Probe probe) {
    calls(probe, false);
    for (Frame frame : Samples.notifications(probe, PROGRESS)) {
      frame.expect(
          frame.inbox().sent().stream().anyMatch(sent -> isProgressOf(sent, frame)),
          "no request had the token " + frame.params().get("progressToken"));
    }
  }

  @Rule(
      id = "progress.increases",
      section = "basic/patterns/progress#behavior-requirements",
      expects = "Each progress is a number greater than the last.",
      mend = "Send progress only when its value has grown.")
  static void progressIncreases(Probe probe) {
    for (Made made : reporting(probe)) {
      double last = Double.NEGATIVE_INFINITY;
      for (Frame frame : made.progress()) {
        Shape params =
            new Shape(frame::expect, "params", frame.params())
                .needs(Number.class, "progress")
                .may(Number.class, "total")
                .may(String.class, "message");
        double now = requireNonNull(frame.params().number("progress")).doubleValue();
        params.expect(now > last, "progress", "is " + now + " after " + last);
        last = now;
      }
    }
  }

  @Rule(
      id = "progress.stops",
      section = "basic/patterns/progress#implementation-notes",
      expects = "No progress follows the reply.",
      mend = "Send the last progress before the reply, and stop any timer.")
  static void progressStops(Probe probe) {
    List<Made> reporting = reporting(probe);
    probe.shared().settle();
    for (Made made : reporting) {
      Frame reply = requireNonNull(made.reply().frame());
      List<Frame> frames = reply.inbox().frames();
      // Across two streams, the order of arrival says nothing of the order of sending.
      frames.stream()
          .skip(frames.indexOf(reply))
          .filter(
              frame ->
                  isProgressOf(made.reply().request(), frame)
                      && Objects.equals(frame.carrier(), reply.carrier()))
          .forEach(frame -> frame.expect(false, "progress came after the reply"));
    }
  }

  @Rule(
      id = "cancellation.stops",
      level = Level.ADVICE,
      section = "basic/patterns/cancellation#behavior-requirements",
      expects =
          "A call that is cancelled while it runs gets no result, and the server goes on answering.",
      mend = "Watch for notifications/cancelled, stop the work, and do not reply.")
  static void cancellationStops(Probe probe) {
    Verdict.skipUnless(
        probe.transport != TransportKind.HTTP || !probe.revision().isStateless(),
        "a closed stream leaves nothing to watch");
    Made slow =
        Verdict.some(
                reporting(probe).stream()
                    .filter(made -> made.afterFirstProgress().toMillis() >= 300),
                "no call runs on for 300 ms after its first progress")
            .get(0);
    Conversation conversation = probe.shared();
    Sent call = start(probe, conversation, slow.call());
    Inbox inbox = conversation.line.inbox;
    BooleanSupplier reported =
        () -> inbox.frames().stream().anyMatch(frame -> isProgressOf(call, frame));
    inbox.await(() -> reported.getAsBoolean() || conversation.hasOutcome(call), patience(probe));
    Verdict.skipUnless(reported.getAsBoolean(), "the call reported no progress this time");
    Verdict.skipUnless(
        !conversation.hasOutcome(call), "the call ended before it could be cancelled");
    conversation.notify("notifications/cancelled", JsonValues.object("requestId", call.id()));
    inbox.await(
        () -> conversation.replyTo(call) != null, slow.afterFirstProgress().multipliedBy(2));
    Reply reply = new Reply(call, conversation.replyTo(call));
    call.abort();
    conversation.settle();
    reply.expect(!reply.isResult(), "the call ran to its end after it was cancelled");
  }

  @Rule(
      id = "cancellation.unknown-ignored",
      level = Level.SHOULD,
      section = "basic/patterns/cancellation#error-handling",
      expects = "A cancellation of an unknown request is ignored.",
      mend = "Drop a cancellation that names no request in flight.")
  static void cancellationUnknownIgnored(Probe probe) {
    Verdict.skipUnless(
        probe.transport != TransportKind.HTTP || !probe.revision().isStateless(),
        "this transport cancels by closing the stream");
    RpcChecks.expectIgnored(probe, "notifications/cancelled", Map.of("requestId", Samples.UNKNOWN));
  }

  static List<Made> calls(Probe probe, boolean isOwnCheck) {
    Verdict.skipUnless(!probe.plan.calls().isEmpty(), "no tool was named with --call");
    for (Plan.ToolCall call : probe.plan.calls()) {
      Verdict.skipUnless(
          !definition(probe, call).isEmpty(), "it does not list the tool " + call.tool());
    }
    return probe.once(
        "tools/call",
        isOwnCheck,
        () -> probe.plan.calls().stream().map(call -> make(probe, call)).toList());
  }

  static JsonObject definition(Probe probe, Plan.ToolCall call) {
    return ToolChecks.tools(probe).stream()
        .map(Shape::json)
        .filter(tool -> call.tool().equals(tool.get("name")))
        .findFirst()
        .orElse(JsonObject.EMPTY);
  }

  /** Returns the headers of a call, with its mirrored parameters where the era has those. */
  static Map<String, String> headers(
      Probe probe, Conversation conversation, JsonObject request, Plan.ToolCall call) {
    Map<String, String> headers = conversation.headers(request);
    if (headers.containsKey("Mcp-Method")) {
      headers.putAll(
          RawAccess.mirroredHeaders(
              "tools/call",
              request.object("params"),
              definition(probe, call).object("inputSchema")));
    }
    return headers;
  }

  static JsonObject request(Conversation conversation, Plan.ToolCall call) {
    return conversation.request(
        "tools/call",
        JsonValues.object(
            "name",
            call.tool(),
            "arguments",
            call.arguments(),
            "_meta",
            Map.of("progressToken", UUID.randomUUID().toString())));
  }

  private static Made make(Probe probe, Plan.ToolCall call) {
    Conversation conversation = probe.shared();
    Inbox inbox = conversation.line.inbox;
    Sent sent = start(probe, conversation, call);
    boolean heard =
        inbox.await(
            () ->
                conversation.hasOutcome(sent)
                    || inbox.frames().stream().anyMatch(frame -> isProgressOf(sent, frame)),
            patience(probe));
    long firstNews = probe.access.nanoTime();
    Reply reply = conversation.await(sent, heard ? patience(probe) : Duration.ZERO);
    return new Made(
        call,
        reply,
        inbox.frames().stream()
            .takeWhile(frame -> !frame.equals(reply.frame()))
            .filter(frame -> isProgressOf(sent, frame))
            .toList(),
        Duration.ofNanos(probe.access.nanoTime() - firstNews));
  }

  private static Sent start(Probe probe, Conversation conversation, Plan.ToolCall call) {
    JsonObject request = request(conversation, call);
    return conversation.send(request, headers(probe, conversation, request, call));
  }

  private static boolean isProgressOf(Sent request, Frame frame) {
    Object token = request.json.object("params").object("_meta").get("progressToken");
    return frame.method().equals(PROGRESS)
        && token != null
        && token.equals(frame.params().get("progressToken"));
  }

  private static List<Made> reporting(Probe probe) {
    return Verdict.some(
        calls(probe, false).stream()
            .filter(made -> !made.progress().isEmpty() && made.reply().frame() != null),
        "no call reported progress");
  }

  private static List<Shape> results(Probe probe) {
    return Samples.complete(calls(probe, false).stream().map(Made::reply).toList(), "call");
  }

  private static Duration patience(Probe probe) {
    return probe.plan.timeout().multipliedBy(TOOL_TIME_FACTOR);
  }
}
