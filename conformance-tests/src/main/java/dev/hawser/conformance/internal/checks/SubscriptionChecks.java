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
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Subscriptions, in the form of each era. */
final class SubscriptionChecks {
  private static final String ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
  static final String SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

  /** A stream that was listened to for a moment. */
  private record Heard(Sent request, List<Frame> frames) {
    Frame acknowledgement() {
      return frames.stream()
          .filter(frame -> frame.method().equals(ACKNOWLEDGED))
          .findFirst()
          .orElseThrow(() -> Verdict.skipped("no acknowledgement came"));
    }
  }

  private SubscriptionChecks() {}

  @Rule(
      id = "subscriptions.subscribe",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      section = "server/resources#subscriptions",
      expects = "A server that declares subscribe accepts resources/subscribe.",
      mend = "Handle resources/subscribe, or do not declare subscribe.")
  static void subscriptionsSubscribe(Probe probe) {
    Reply reply = subscribe(probe, true);
    // It may refuse one resource, but not the method.
    Verdict.skipUnless(
        reply.isResult() || reply.code() == -32601,
        "it refused the first resource with " + reply.outcome());
    reply.result();
  }

  @Rule(
      id = "subscriptions.unsubscribe",
      level = Level.SHOULD,
      revisions = Span.HANDSHAKE,
      section = "schema#unsubscriberequest",
      expects = "A server that accepts resources/subscribe also accepts resources/unsubscribe.",
      mend = "Handle resources/unsubscribe.")
  static void subscriptionsUnsubscribe(Probe probe) {
    Reply subscribed = subscribe(probe, false);
    Verdict.skipUnless(subscribed.isResult(), "it took no subscription");
    JsonObject params = subscribed.request().json.object("params");
    probe.ask("resources/subscribe", params);
    probe.ask("resources/unsubscribe", params).result();
  }

  @Rule(
      id = "subscriptions.acknowledged",
      revisions = Span.STATELESS,
      section = "basic/patterns/subscriptions#acknowledgment",
      expects =
          "The first message that the server sends for a subscriptions/listen request is the acknowledgement.",
      mend =
          "Send notifications/subscriptions/acknowledged at once, before anything else on that stream.")
  static void subscriptionsAcknowledged(Probe probe) {
    Heard heard = listen(probe, true);
    heard.request().expect(!heard.frames().isEmpty(), "no acknowledgement came");
    Frame first = heard.frames().get(0);
    new Reply(heard.request(), first)
        .expect(
            first.method().equals(ACKNOWLEDGED),
            "the first message is " + (first.isReply() ? "a response" : first.method()));
  }

  @Rule(
      id = "subscriptions.id",
      revisions = Span.STATELESS,
      section = "basic/patterns/subscriptions#acknowledgment",
      expects =
          "Each notification of a subscriptions/listen has that request's id as its subscriptionId.",
      mend = "Copy the id into _meta, under io.modelcontextprotocol/subscriptionId.")
  static void subscriptionsId(Probe probe) {
    Heard heard = listen(probe, false);
    heard.acknowledgement();
    for (Frame frame : heard.frames()) {
      new Reply(heard.request(), frame)
          .expect(
              frame.isReply()
                  || Objects.equals(
                      heard.request().id(), frame.params().object("_meta").get(SUBSCRIPTION_ID)),
              "the subscriptionId is missing, or is not the request's id");
    }
  }

  @Rule(
      id = "subscriptions.filter",
      revisions = Span.STATELESS,
      section = "basic/patterns/subscriptions#notification-filter",
      expects =
          "The server acknowledges and sends only the kinds of notification that were asked for.",
      mend = "Acknowledge the part of the filter that the server honours, and send nothing else.")
  static void subscriptionsFilter(Probe probe) {
    Heard heard = listen(probe, false);
    JsonObject asked = heard.request().json.object("params").object("notifications");
    Shape agreed =
        new Shape(
                new Reply(heard.request(), heard.acknowledgement())::expect,
                "params",
                heard.acknowledgement().params())
            .needs(JsonObject.class, "notifications")
            .object("notifications");
    agreed
        .json()
        .forEach(
            (kind, value) ->
                agreed.expect(
                    asked.containsKey(kind)
                        || value == null
                        || value.equals(false)
                        || value.equals(List.of()),
                    kind,
                    "was not asked for"));
    for (Frame frame : heard.frames()) {
      boolean unasked =
          frame.method().endsWith("/list_changed")
              && !asked.containsKey(
                  frame.method().replaceFirst("notifications/(.*)/.*", "$1ListChanged"));
      new Reply(heard.request(), frame).expect(!unasked, frame.method() + " was not asked for");
    }
  }

  private static Reply subscribe(Probe probe, boolean isOwnCheck) {
    Verdict.skipUnless(
        probe.capabilities().object("resources").isTrue("subscribe"),
        "it does not declare subscribe");
    String uri =
        String.valueOf(Listing.items(probe, Listing.Kind.RESOURCES).get(0).json().get("uri"));
    return probe.once(
        "resources/subscribe",
        isOwnCheck,
        () -> probe.ask("resources/subscribe", Map.of("uri", uri)));
  }

  private static Heard listen(Probe probe, boolean isOwnCheck) {
    Map<String, ?> filter =
        Stream.of("tools", "prompts", "resources")
            .filter(list -> probe.capabilities().object(list).isTrue("listChanged"))
            .findFirst()
            .<Map<String, ?>>map(list -> Map.of(list + "ListChanged", true))
            .orElseGet(
                () -> {
                  Verdict.skipUnless(
                      probe.capabilities().object("resources").isTrue("subscribe"),
                      "it declares neither listChanged nor subscribe");
                  return Map.of(
                      "resourceSubscriptions",
                      List.of(
                          String.valueOf(
                              Listing.items(probe, Listing.Kind.RESOURCES)
                                  .get(0)
                                  .json()
                                  .get("uri"))));
                });
    return probe.once(
        "subscriptions/listen",
        isOwnCheck,
        () -> {
          Conversation conversation = probe.shared();
          Inbox inbox = conversation.line.inbox;
          int before = inbox.frames().size();
          Sent request =
              conversation.send(
                  conversation.request("subscriptions/listen", Map.of("notifications", filter)));
          Supplier<List<Frame>> frames =
              () ->
                  inbox.frames().stream()
                      .skip(before)
                      .filter(
                          frame ->
                              frame.answers(request)
                                  || frame.method().equals(ACKNOWLEDGED)
                                  || frame.method().endsWith("/list_changed")
                                  || frame.params().object("_meta").containsKey(SUBSCRIPTION_ID))
                      .toList();
          inbox.await(
              () ->
                  request.hasEnded()
                      || frames.get().stream()
                          .anyMatch(
                              frame -> frame.isReply() || frame.method().equals(ACKNOWLEDGED)),
              probe.plan.timeout());
          conversation.settle();
          request.skipIfThrottled();
          Heard heard = new Heard(request, frames.get());
          conversation.cancel(request);
          return heard;
        });
  }
}
