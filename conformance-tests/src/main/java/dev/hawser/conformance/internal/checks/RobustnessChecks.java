package dev.hawser.conformance.internal.checks;

import dev.hawser.api.Timeouts;
import dev.hawser.api.TransportKind;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Messages;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.time.Duration;

/** What a server makes of bad input, and of the end of its input. */
final class RobustnessChecks {
  private static final String NOT_JSON = "{\"jsonrpc\":\"2.0\",\"method\":\"ping\",";

  private RobustnessChecks() {}

  @Rule(
      id = "robustness.malformed",
      level = Level.ADVICE,
      section = "basic#error-codes",
      expects = "The server keeps answering after it receives a message that is not JSON.",
      mend = "Catch the parse error, report it, and read on.")
  static void robustnessMalformed(Probe probe) {
    survive(probe, NOT_JSON, true);
  }

  @Rule(
      id = "robustness.parse-error",
      level = Level.ADVICE,
      section = "basic#error-codes",
      expects = "A message that is not JSON gets error -32700, or HTTP status 400.",
      mend = "Answer with a parse error, so that the client does not wait in vain.")
  static void robustnessParseError(Probe probe) {
    Reply reply = survive(probe, NOT_JSON, false);
    reply.expect(
        reply.code() == -32700 || reply.request().status() == 400,
        reply.frame() == null && reply.request().status() == 0
            ? "it said nothing"
            : "it answered with " + reply.outcome());
  }

  @Rule(
      id = "robustness.invalid-request",
      level = Level.ADVICE,
      section = "basic#error-codes",
      expects = "The server keeps answering after it receives JSON that is not a valid request.",
      mend = "Check the shape of each message before using it.")
  static void robustnessInvalidRequest(Probe probe) {
    survive(probe, "null", true);
    survive(probe, "{\"jsonrpc\":\"2.0\",\"method\":7,\"params\":\"x\"}", true);
  }

  @Rule(
      id = "robustness.large-request",
      level = Level.ADVICE,
      section = "basic#messages",
      expects = "The server answers a request of 256 KiB. An error counts as an answer.",
      mend = "Join the chunks of a message before parsing it, and refuse what is too large aloud.")
  static void robustnessLargeRequest(Probe probe) {
    Conversation conversation = probe.shared();
    conversation.awaitProvoked(
        conversation.send(
            Messages.withMeta(conversation.ping(), "dev.hawser/padding", "é".repeat(128 << 10))));
  }

  @Rule(
      id = "stdio.exits",
      level = Level.SHOULD,
      over = TransportKind.STDIO,
      section = "basic/transports/stdio#shutdown",
      expects = "The server exits when its input ends.",
      mend =
          "Exit at the end of stdin, or the client has to kill it, and one that crashed leaves it running.")
  static void stdioExits(Probe probe) {
    Duration patience = probe.plan.timeout().dividedBy(2);
    Conversation conversation =
        probe.fresh(
            probe.plan.target().toBuilder()
                .timeouts(Timeouts.builder().stop(patience.plusMillis(500)).build())
                .build());
    if (!conversation.line.exitsAtEndOfInput(patience)) {
      throw Verdict.failed(
          "it was still running " + patience.toMillis() + " ms later",
          "(the end of its input)",
          "");
    }
  }

  /** Sends a text, and returns the error that it got, if any. */
  private static Reply survive(Probe probe, String text, boolean isOwnCheck) {
    return probe.once(
        "the request after " + text,
        isOwnCheck,
        () -> {
          Conversation conversation = probe.shared();
          int before = conversation.line.inbox.frames().size();
          Sent sent = conversation.sendText(text);
          try {
            conversation.settle();
          } catch (Verdict dead) {
            probe.excuseSilence(conversation);
            throw dead.isFailure()
                ? Verdict.failed("after that, " + dead.getMessage(), text, "")
                : dead;
          }
          return new Reply(
              sent,
              conversation.line.inbox.frames().stream()
                  .skip(before)
                  .filter(
                      frame -> frame.json().containsKey("error") && frame.json().get("id") == null)
                  .findFirst()
                  .orElse(null));
        });
  }
}
