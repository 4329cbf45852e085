package dev.hawser.conformance.internal.checks;

import dev.hawser.Json;
import dev.hawser.api.LogLevel;
import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Frame;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What every message must be. These judge all that the server sent during the other checks. */
final class TrafficChecks {
  private static final String LOG = "notifications/message";

  /** A frame of Node, the JVM or .NET, also in JSON or HTML; and the marks of other runtimes. */
  private static final Pattern STACK_TRACE =
      Pattern.compile(
          "(?:\\\\n|\\n|<br>|\")(?:\\\\t|[ \\t]|&nbsp;){1,12}at "
              + "(?:(?:async )?[^\\s\"]{0,300}?|[^\"\\n(]{0,200}\\([^\"\\n]{0,300}?)"
              + "(?:\\.(?:[cm]?[jt]sx?|java|kt|scala|groovy|cs)|node:[\\w/]{1,80}):(?:line )?\\d"
              + "|\"stackTrace\":\\[\\{|Traceback \\(most recent call last\\)|goroutine \\d+ \\[running"
              + "|\\.rb:\\d+:in |Stack trace:(?:\\\\n|\\s)#0|stack backtrace:");

  private TrafficChecks() {}

  @Rule(
      id = "stdio.stdout",
      over = TransportKind.STDIO,
      section = "basic/transports/stdio",
      expects = "Every line on stdout is a JSON-RPC message.",
      mend = "Write logs and banners to stderr, and each message on one line.")
  static void stdioStdout(Probe probe) {
    Samples.traffic(probe)
        .forEach(
            frame ->
                frame.expect(
                    isMessage(frame),
                    frame.text().isBlank()
                        ? "it wrote an empty line to stdout"
                        : "it wrote something else to stdout"));
  }

  @Rule(
      id = "messages.json-rpc",
      over = {TransportKind.HTTP, TransportKind.SSE, TransportKind.WEBSOCKET},
      section = "basic#messages",
      expects =
          "The server sends only JSON-RPC messages in its responses, SSE message events and WebSocket messages.",
      mend = "Send nothing but JSON-RPC in a response, a message event or a WebSocket message.")
  static void messagesJsonRpc(Probe probe) {
    Samples.traffic(probe)
        .forEach(frame -> frame.expect(isMessage(frame), "it is no JSON-RPC message"));
  }

  @Rule(
      id = "messages.utf-8",
      section = "basic/transports",
      expects = "Every message is UTF-8.",
      mend = "Set the encoding explicitly, whatever the platform's is.")
  static void messagesUtf8(Probe probe) {
    Samples.traffic(probe).forEach(frame -> frame.expect(frame.isUtf8(), "it is not UTF-8"));
  }

  @Rule(
      id = "messages.version",
      section = "basic#messages",
      expects = "Every message has \"jsonrpc\":\"2.0\".",
      mend = "Add that member to every message.")
  static void messagesVersion(Probe probe) {
    messages(probe)
        .forEach(
            frame ->
                frame.expect(
                    "2.0".equals(frame.json().get("jsonrpc")),
                    "its jsonrpc is " + Json.write(frame.json().get("jsonrpc"))));
  }

  @Rule(
      id = "messages.result-or-error",
      section = "basic#responses",
      expects = "A response has either a result object or an error, never both.",
      mend = "Leave the other member out, rather than send null.")
  static void messagesResultOrError(Probe probe) {
    for (Frame frame : replies(probe)) {
      frame.expect(
          frame.json().containsKey("result") != frame.json().containsKey("error"),
          "it has both a result and an error, or neither");
      new Shape(frame::expect, "response", frame.json()).may(JsonObject.class, "result");
    }
  }

  @Rule(
      id = "messages.error-shape",
      section = "basic#error-responses",
      expects = "An error has an integer code and a message.",
      mend = "Send {\"code\":-32603,\"message\":\"...\"}.")
  static void messagesErrorShape(Probe probe) {
    for (Frame frame : errors(probe)) {
      Shape error =
          new Shape(frame::expect, "response", frame.json())
              .object("error")
              .needs(String.class, "message");
      error.expect(
          error.json().get("code") instanceof Integer || error.json().get("code") instanceof Long,
          "code",
          "is no integer");
    }
  }

  @Rule(
      id = "messages.error-codes",
      revisions = Span.STATELESS,
      section = "basic#error-codes",
      expects =
          "No error uses a retired code, or a reserved code that the specification does not define.",
      mend = "Use -32602 in place of -32002, and pick codes of your own outside -32768 to -32000.")
  static void messagesErrorCodes(Probe probe) {
    for (Frame frame : errors(probe)) {
      int code = frame.json().object("error").get("code") instanceof Integer number ? number : 0;
      int lastDefined = probe.offers(EventChecks.EXTENSION) ? -32027 : -32022;
      frame.expect(
          code != -32002 && (code >= lastDefined || code < -32099),
          "this revision does not allow error " + code);
    }
  }

  @Rule(
      id = "messages.result-type",
      revisions = Span.STATELESS,
      section = "basic#resulttype",
      expects =
          "Every result has a resultType: complete, input_required, or a type from an extension that the client declared.",
      mend = "Add \"resultType\":\"complete\" to every result.")
  static void messagesResultType(Probe probe) {
    for (Frame frame : replies(probe)) {
      if (frame.json().get("result") instanceof JsonObject result) {
        Shape shape = new Shape(frame::expect, "result", result);
        shape.expect(
            shape.text("resultType").matches("complete|input_required")
                || (shape.text("resultType").equals("task")
                    && frame.inbox().sent().stream()
                        .anyMatch(sent -> frame.answers(sent) && Tasks.isDeclaredIn(sent))),
            "resultType",
            "is not one that the client declared");
      }
    }
  }

  @Rule(
      id = "messages.one-response",
      section = "basic#responses",
      expects = "Each response matches a request, and no request gets two responses.",
      mend = "Reply once, with the request's id.")
  static void messagesOneResponse(Probe probe) {
    Set<Sent> answered = new HashSet<>();
    for (Frame frame : replies(probe)) {
      List<Sent> sent = frame.inbox().sent();
      Optional<Sent> request = sent.stream().filter(frame::answers).findFirst();
      // The id of something malformed cannot be read, a batch has several, and an HTTP error may
      // have none.
      boolean excused =
          frame.json().get("id") == null
              || sent.stream().anyMatch(Sent::isBatch)
              || (frame.carrier() != null && frame.carrier().status() >= 400);
      frame.expect(request.isPresent() || excused, "no request had that id");
      frame.expect(
          request.map(answered::add).orElse(true), "that request had been answered already");
    }
  }

  @Rule(
      id = "messages.all-answered",
      section = "basic#responses",
      expects = "Every well-formed request gets a response.",
      mend = "Answer with an error when a handler fails, and do not exit.")
  static void messagesAllAnswered(Probe probe) {
    Samples.traffic(probe);
    probe.inboxes().stream()
        .flatMap(inbox -> inbox.sent().stream())
        .flatMap(sent -> sent.unanswered().stream())
        .findFirst()
        .ifPresent(
            silence -> {
              throw silence;
            });
  }

  @Rule(
      id = "messages.no-requests",
      revisions = Span.STATELESS,
      section = "basic/patterns/mrtr",
      expects = "The server sends no request of its own.",
      mend = "Ask for input with a result of the type input_required.")
  static void messagesNoRequests(Probe probe) {
    messages(probe)
        .forEach(
            frame ->
                frame.expect(
                    frame.method().isEmpty() || !frame.json().containsKey("id"),
                    "it sent the request " + frame.method()));
  }

  @Rule(
      id = "messages.client-capabilities",
      revisions = Span.HANDSHAKE_SINCE_JUNE_2025,
      section = "basic/lifecycle#operation",
      expects =
          "The server asks for no sampling, elicitation or roots that the client did not declare.",
      mend = "Look at the client's capabilities first.")
  static void messagesClientCapabilities(Probe probe) {
    messages(probe)
        .forEach(
            frame ->
                frame.expect(
                    !frame.method().matches("(sampling|elicitation|roots)/.*"),
                    "it sent " + frame.method() + " to a client that declared nothing"));
  }

  @Rule(
      id = "messages.stack-trace",
      level = Level.SHOULD,
      section = "server/tools#security-considerations",
      expects = "No error holds a stack trace.",
      mend =
          "Log the trace, and send a message that says what to do. A trace shows paths and libraries to any caller.")
  static void messagesStackTrace(Probe probe) {
    Verdict.some(
            Samples.everything(probe).filter(TrafficChecks::reportsFailure), "it sent no error")
        .forEach(
            frame ->
                frame.expect(
                    !STACK_TRACE.matcher(frame.text()).find(), "an error holds a stack trace"));
  }

  @Rule(
      id = "logging.declared",
      section = "server/utilities/logging#capabilities",
      expects = "A server that sends log messages declares logging.",
      mend = "Declare logging, or log to stderr.")
  static void loggingDeclared(Probe probe) {
    Samples.notifications(probe, LOG)
        .get(0)
        .expect(probe.offers("logging"), "it logs, and does not declare logging");
  }

  @Rule(
      id = "logging.shape",
      section = "server/utilities/logging#log-message-notifications",
      expects = "A log message has data, and one of the eight levels.",
      mend = "Use the names of RFC 5424, such as warning and not warn.")
  static void loggingShape(Probe probe) {
    for (Frame frame : Samples.notifications(probe, LOG)) {
      Shape params = new Shape(frame::expect, "params", frame.params()).may(String.class, "logger");
      params.expect(
          Stream.of(LogLevel.values()).map(LogLevel::id).anyMatch(params.text("level")::equals),
          "level",
          "is not one of the eight");
      params.expect(params.has("data"), "data", "is missing");
    }
  }

  @Rule(
      id = "logging.unrequested",
      revisions = Span.STATELESS,
      section = "server/utilities/logging#per-request-log-level",
      expects = "The server sends no log message for a request that set no level.",
      mend = "Log only for a request with io.modelcontextprotocol/logLevel in its _meta.")
  static void loggingUnrequested(Probe probe) {
    messages(probe)
        .forEach(
            frame -> frame.expect(!frame.method().equals(LOG), "it logged without being asked"));
  }

  private static boolean reportsFailure(Frame frame) {
    return (frame.isReply()
            && (frame.json().get("error") != null
                || frame.json().object("result").isTrue("isError")))
        || (frame.carrier() != null && frame.carrier().status() >= 400);
  }

  private static boolean isMessage(Frame frame) {
    return frame.json().containsKey("jsonrpc")
        || frame.inbox().sent().stream().anyMatch(frame::answers);
  }

  private static List<Frame> messages(Probe probe) {
    return Samples.traffic(probe).stream().filter(TrafficChecks::isMessage).toList();
  }

  private static List<Frame> replies(Probe probe) {
    return messages(probe).stream().filter(Frame::isReply).toList();
  }

  private static List<Frame> errors(Probe probe) {
    return Verdict.some(
        replies(probe).stream().filter(frame -> frame.json().get("error") != null),
        "it sent no error");
  }
}
