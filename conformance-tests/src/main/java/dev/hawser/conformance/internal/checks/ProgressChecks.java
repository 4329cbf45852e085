package dev.hawser.conformance.internal.checks;

import static java.util.Objects.requireNonNull;

import dev.hawser.conformance.internal.Frame;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import java.util.List;
import java.util.Objects;

/** The progress of the calls that the user has allowed. */
final class ProgressChecks {
  private ProgressChecks() {}

  @Rule(
      id = "progress.token",
      section = "basic/patterns/progress#behavior-requirements",
      expects = "Each progress notification carries a request's progressToken, unchanged.",
      mend = "Copy _meta.progressToken as it came, and send no progress without one.")
  static void progressToken(Probe probe) {
    Calls.made(probe, false);
    for (Frame frame : Samples.notifications(probe, Calls.PROGRESS)) {
      frame.expect(
          frame.inbox().sent().stream().anyMatch(sent -> Calls.isProgressOf(sent, frame)),
          "no request had the token " + frame.params().get("progressToken"));
    }
  }

  @Rule(
      id = "progress.increases",
      section = "basic/patterns/progress#behavior-requirements",
      expects = "Each progress value is a number greater than the previous one.",
      mend = "Send progress only when its value has grown.")
  static void progressIncreases(Probe probe) {
    for (Calls.Made made : Calls.reporting(probe)) {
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
      expects = "The server sends no progress notification for a request after replying to it.",
      mend = "Send the last progress before the reply, and stop any timer.")
  static void progressStops(Probe probe) {
    List<Calls.Made> reporting = Calls.reporting(probe);
    probe.shared().settle();
    for (Calls.Made made : reporting) {
      Frame reply = requireNonNull(made.reply().frame());
      List<Frame> frames = reply.inbox().frames();
      // Across two streams, the order of arrival says nothing of the order of sending.
      frames.stream()
          .skip(frames.indexOf(reply))
          .filter(
              frame ->
                  Calls.isProgressOf(made.reply().request(), frame)
                      && Objects.equals(frame.carrier(), reply.carrier()))
          .forEach(frame -> frame.expect(false, "progress came after the reply"));
    }
  }
}
