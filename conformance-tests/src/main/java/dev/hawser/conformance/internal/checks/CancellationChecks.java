package dev.hawser.conformance.internal.checks;

import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Inbox;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Cancelling a call that runs, and one that never was. */
final class CancellationChecks {
  private CancellationChecks() {}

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
    Calls.Made slow =
        Verdict.some(
                Calls.reporting(probe).stream()
                    .filter(made -> made.afterFirstProgress().toMillis() >= 300),
                "no call runs on for 300 ms after its first progress")
            .get(0);
    Conversation conversation = probe.shared();
    Sent call = Calls.start(probe, conversation, slow.call());
    Inbox inbox = conversation.line.inbox;
    BooleanSupplier reported =
        () -> inbox.frames().stream().anyMatch(frame -> Calls.isProgressOf(call, frame));
    inbox.await(
        () -> reported.getAsBoolean() || conversation.hasOutcome(call), Calls.patience(probe));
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
}
