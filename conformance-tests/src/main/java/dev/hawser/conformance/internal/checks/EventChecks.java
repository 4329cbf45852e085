package dev.hawser.conformance.internal.checks;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Frame;
import dev.hawser.conformance.internal.Inbox;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Events extension. Webhooks are left out, since they need a URL that the server can reach. */
final class EventChecks {
  static final String EXTENSION = "io.modelcontextprotocol/events";

  private static final String PAGE =
      "https://github.com/modelcontextprotocol/ext-events/blob/main/specification/beta/events/events.mdx#";
  private static final String NOTIFICATIONS = "notifications/events/";
  private static final int NOT_FOUND = -32023;

  private EventChecks() {}

  @Rule(
      id = "events.list",
      revisions = Span.STATELESS,
      section = PAGE + "listing-available-events",
      expects = "Each event type has a name, schemas, and one or more of the three delivery modes.",
      mend = "List each type with name, delivery, inputSchema and payloadSchema.")
  static void eventsList(Probe probe) {
    Listing types = Listing.judged(probe, Listing.Kind.EVENTS);
    types.expectArrays();
    for (Shape type : types.items()) {
      type.needs(String.class, "name")
          .needs(List.class, "delivery")
          .needs(JsonObject.class, "inputSchema")
          .may(JsonObject.class, "payloadSchema");
      List<Object> modes = type.json().elements("delivery", Object.class);
      type.expect(
          !modes.isEmpty() && Set.of("poll", "push", "webhook").containsAll(modes),
          "delivery",
          "is not one or more of poll, push and webhook");
    }
  }

  @Rule(
      id = "events.unknown",
      level = Level.SHOULD,
      revisions = Span.STATELESS,
      section = PAGE + "error-handling",
      expects = "A poll of an unknown event type gets error -32023.",
      mend = "Answer with NotFound, so that a client ends its subscription.")
  static void eventsUnknown(Probe probe) {
    Verdict.some(types(probe, "poll"), "no event type can be polled");
    probe.ask("events/poll", subscription(Samples.UNKNOWN, null)).expectError(NOT_FOUND);
  }

  @Rule(
      id = "events.poll",
      revisions = Span.STATELESS,
      section = PAGE + "poll-based-delivery",
      expects = "A poll gives well-formed events and a cursor, which the next poll can pass back.",
      mend = "Start from now when the cursor is null, and accept each cursor that was given out.")
  static void eventsPoll(Probe probe) {
    String name = simplest(probe, "poll");
    Reply first = probe.ask("events/poll", subscription(name, null));
    skipIfRefused(first);
    String cursor = expectPage(first.result());
    if (cursor != null) {
      expectPage(probe.ask("events/poll", subscription(name, cursor)).result());
    }
  }

  @Rule(
      id = "events.stream",
      revisions = Span.STATELESS,
      section = PAGE + "event-delivery",
      expects =
          "The server first confirms an events/stream request, with a heartbeatMs. Each notification has that request's id as its subscriptionId.",
      mend =
          "Send notifications/events/active at once, and copy the id into each _meta as the subscriptionId.")
  static void eventsStream(Probe probe) {
    Conversation conversation = probe.shared();
    Inbox inbox = conversation.line.inbox;
    Map<String, ?> params = subscription(simplest(probe, "push"), null);
    int before = inbox.frames().size();
    Sent request = conversation.send(conversation.request("events/stream", params));
    Supplier<List<Frame>> heard =
        () ->
            inbox.frames().stream()
                .skip(before)
                .filter(frame -> frame.answers(request) || frame.method().startsWith(NOTIFICATIONS))
                .toList();
    inbox.await(
        () -> conversation.hasOutcome(request) || !heard.get().isEmpty(), probe.plan.timeout());
    conversation.settle();
    List<Frame> frames = heard.get();
    conversation.cancel(request);
    request.skipIfThrottled();
    request.expect(!frames.isEmpty(), "no confirmation came");
    Reply first = new Reply(request, frames.get(0));
    skipIfRefused(first);
    first.expect(
        frames.get(0).method().equals(NOTIFICATIONS + "active"),
        "the first message is "
            + (frames.get(0).isReply() ? first.outcome() : frames.get(0).method()));
    new Shape(first::expect, "params", frames.get(0).params()).needs(Number.class, "heartbeatMs");
    frames.stream()
        .filter(frame -> !frame.isReply())
        .forEach(frame -> expectOnStream(request, frame));
  }

  private static void expectOnStream(Sent request, Frame frame) {
    Shape params = new Shape(new Reply(request, frame)::expect, "params", frame.params());
    params.expect(
        Objects.equals(
            request.id(), frame.params().object("_meta").get(SubscriptionChecks.SUBSCRIPTION_ID)),
        "_meta",
        "lacks the request's id as its subscriptionId");
    if (frame.method().equals(NOTIFICATIONS + "event")) {
      expectOccurrence(params);
    }
  }

  private static @Nullable String expectPage(Shape page) {
    page.needs(List.class, "events")
        .may(Boolean.class, "truncated", "hasMore")
        .may(Number.class, "nextPollMs")
        .objects("events")
        .forEach(EventChecks::expectOccurrence);
    return page.json().get("cursor") == null ? null : page.text("cursor");
  }

  private static void expectOccurrence(Shape event) {
    Contents.timestamp(
        event.needs(String.class, "eventId", "name").needs(JsonObject.class, "data"), "timestamp");
  }

  /** A server may refuse this caller, these arguments or one more subscription. */
  private static void skipIfRefused(Reply reply) {
    Verdict.skipUnless(
        !Set.of(-32602, -32024, -32025).contains(reply.code()),
        "it refused the subscription with " + reply.outcome());
  }

  private static String simplest(Probe probe, String mode) {
    return Verdict.some(
            types(probe, mode)
                .filter(
                    type ->
                        type.object("inputSchema").elements("required", Object.class).isEmpty()),
            "no event type with the mode " + mode + " can do without arguments")
        .stream()
        .map(type -> String.valueOf(type.get("name")))
        .findFirst()
        .orElseThrow();
  }

  private static Stream<JsonObject> types(Probe probe, String mode) {
    return Listing.items(probe, Listing.Kind.EVENTS).stream()
        .map(Shape::json)
        .filter(type -> type.elements("delivery", String.class).contains(mode));
  }

  private static JsonObject subscription(String name, @Nullable String cursor) {
    return new JsonObject.Builder()
        .put("name", name)
        .put("arguments", JsonObject.EMPTY)
        .put("cursor", cursor)
        .build();
  }
}
