package dev.hawser.conformance.internal;

import dev.hawser.conformance.report.Status;
import java.util.List;
import java.util.stream.Stream;

/** Ends a check that did not pass. */
public final class Verdict extends RuntimeException {
  private static final long serialVersionUID = 1;

  final Status status;
  final String sent;
  final String received;

  private Verdict(Status status, String message, String sent, String received) {
    super(message, null, false, false);
    this.status = status;
    this.sent = sent;
    this.received = received;
  }

  public static Verdict failed(String message, String sent, String received) {
    return new Verdict(Status.FAILED, message, sent, received);
  }

  public static Verdict skipped(String reason) {
    return new Verdict(Status.SKIPPED, reason, "", "");
  }

  public static void skipUnless(boolean condition, String reason) {
    if (!condition) {
      throw skipped(reason);
    }
  }

  /** Returns the items, or skips the check if there is nothing to judge. */
  public static <T> List<T> some(Stream<T> items, String reason) {
    List<T> all = items.toList();
    skipUnless(!all.isEmpty(), reason);
    return all;
  }

  public boolean isFailure() {
    return status == Status.FAILED;
  }

  /** Returns this as the verdict of a check that only needed the step which ended so. */
  Verdict asPrerequisite(String step) {
    return status == Status.FAILED ? skipped(step + " failed: " + getMessage()) : this;
  }
}
