package dev.hawser.conformance.internal.checks;

import dev.hawser.Json;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Frame;
import dev.hawser.conformance.internal.Inbox;
import dev.hawser.conformance.internal.Messages;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** JSON-RPC, by requests that are well formed. */
final class RpcChecks {
  private static final int AT_ONCE = 16;

  private RpcChecks() {}

  @Rule(
      id = "jsonrpc.string-id",
      section = "basic#responses",
      expects = "A string id comes back unchanged.",
      mend = "Keep the id as the JSON value that it came as.")
  static void jsonrpcStringId(Probe probe) {
    expectEcho(probe, "hawser-é-1");
    expectEcho(probe, "70001");
  }

  @Rule(
      id = "jsonrpc.integer-id",
      section = "basic#responses",
      expects = "An integer id comes back unchanged, even if it is 0 or needs more than 32 bits.",
      mend = "Keep the id as the JSON value that it came as, and do not take 0 for none.")
  static void jsonrpcIntegerId(Probe probe) {
    expectEcho(probe, 0);
    expectEcho(probe, 5_000_000_000L);
  }

  @Rule(
      id = "jsonrpc.unknown-method",
      section = "basic#error-responses",
      expects = "An unknown method gets an error.",
      mend = "Answer whatever has no handler with error -32601.")
  static void jsonrpcUnknownMethod(Probe probe) {
    Reply reply = unknownMethod(probe, true);
    reply.expect(
        reply.json().containsKey("error") || reply.request().status() >= 400,
        "it answered with " + reply.outcome());
  }

  @Rule(
      id = "jsonrpc.unknown-method-code",
      level = Level.SHOULD,
      section = "basic#error-codes",
      expects = "The error for an unknown method is -32601.",
      mend = "Use JSON-RPC's code for method not found.")
  static void jsonrpcUnknownMethodCode(Probe probe) {
    Reply reply = unknownMethod(probe, false);
    Verdict.skipUnless(!reply.isResult(), "it gave no error");
    reply.expectError(-32601);
  }

  @Rule(
      id = "jsonrpc.notification",
      section = "basic#notifications",
      expects = "A notification gets no response, even an unknown one.",
      mend = "Never answer a message that has no id.")
  static void jsonrpcNotification(Probe probe) {
    expectIgnored(probe, "notifications/" + Samples.UNKNOWN, Map.of());
  }

  @Rule(
      id = "jsonrpc.optional-params",
      revisions = Span.HANDSHAKE,
      section = "basic#requests",
      expects = "A request whose params are optional works without them.",
      mend = "Take absent params as {}.")
  static void jsonrpcOptionalParams(Probe probe) {
    Conversation conversation = probe.shared();
    Verdict.skipUnless(
        conversation.await(conversation.send(Samples.someRequest(probe, conversation))).isResult(),
        "the request fails with params too");
    conversation
        .await(
            conversation.send(
                Messages.with(Samples.someRequest(probe, conversation), "params", null)))
        .result();
  }

  @Rule(
      id = "jsonrpc.concurrent",
      section = "basic#responses",
      expects = "Each of several concurrent requests gets a response with its own id.",
      mend = "Read every message in a chunk, and keep each id with its request.")
  static void jsonrpcConcurrent(Probe probe) {
    Conversation conversation = probe.shared();
    for (Sent request :
        Stream.generate(conversation::ping).limit(AT_ONCE).map(conversation::send).toList()) {
      Reply reply = conversation.await(request);

      reply.expect(
          reply.frame() != null && reply.frame().answers(request),
          "it answered with " + reply.outcome() + ", and not under this id");
    }
  }

  @Rule(
      id = "jsonrpc.batch",
      revisions = Span.MARCH_2025,
      section = "basic#batching",
      expects = "Each request in a batch is answered.",
      mend = "Take arrays of messages, or move to a later revision, which has no batches.")
  static void jsonrpcBatch(Probe probe) {
    Conversation conversation = probe.fresh();
    List<JsonObject> batch = List.of(conversation.ping(), conversation.ping());
    Sent sent = conversation.sendText(Json.write(batch));
    Inbox inbox = conversation.line.inbox;
    boolean answered =
        inbox.await(
            () ->
                sent.status() >= 400
                    || batch.stream()
                        .allMatch(
                            request ->
                                inbox.frames().stream()
                                    .anyMatch(
                                        frame ->
                                            Objects.equals(
                                                frame.json().get("id"), request.get("id")))),
            probe.plan.timeout());
    inbox.skipIfOverLimit();
    sent.expect(answered && sent.status() < 400, "the batch was not answered");
  }

  static Reply unknownMethod(Probe probe, boolean isOwnCheck) {
    return probe.once(
        "an unknown method", isOwnCheck, () -> probe.ask("hawser/" + Samples.UNKNOWN, Map.of()));
  }

  /** Over HTTP a notification may be refused with an error status, whose body is no response. */
  static void expectIgnored(Probe probe, String method, Map<String, ?> params) {
    Conversation conversation = probe.shared();
    int before = conversation.line.inbox.frames().size();
    Sent notification = conversation.notify(method, params);
    conversation.settle();
    for (Frame frame : conversation.line.inbox.frames().stream().skip(before).toList()) {
      boolean refusal = notification.equals(frame.carrier()) && notification.status() >= 400;
      new Reply(notification, frame)
          .expect(
              refusal
                  || !frame.isReply()
                  || !frame.isMeantAsMessage()
                  || frame.inbox().sent().stream().anyMatch(frame::answers),
              "it responded to a notification");
    }
  }

  private static void expectEcho(Probe probe, Object id) {
    Conversation conversation = probe.shared();
    Reply reply =
        conversation.await(conversation.send(Messages.with(conversation.ping(), "id", id)));
    reply.expect(
        id.equals(reply.json().get("id")),
        "the id " + Json.write(id) + " came back as " + Json.write(reply.json().get("id")));
  }
}
