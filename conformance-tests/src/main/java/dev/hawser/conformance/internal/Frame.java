package dev.hawser.conformance.internal;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * Something that a server sent.
 *
 * @param json the empty object if it is not one JSON object
 * @param event the type of the SSE event that held it, if any
 * @param carrier the HTTP request in whose response it came
 */
public record Frame(
    String text,
    JsonObject json,
    boolean isUtf8,
    String event,
    @Nullable Sent carrier,
    Inbox inbox) {
  public String method() {
    return requireNonNullElse(json.string("method"), "");
  }

  public JsonObject params() {
    return json.object("params");
  }

  public boolean isReply() {
    return !json.containsKey("method")
        && (json.containsKey("id") || json.containsKey("result") || json.containsKey("error"));
  }

  /** Matches an id whose type has changed too, so that only the checks of ids fail for that. */
  public boolean answers(Sent request) {
    return isReply()
        && request.id() != null
        && String.valueOf(request.id()).equals(String.valueOf(json.get("id")));
  }

  /**
   * Returns whether it stands where a message must, and not in the body of an HTTP error or
   * acknowledgement.
   */
  public boolean isMeantAsMessage() {
    return carrier == null
        || json.containsKey("jsonrpc")
        || (carrier.status() == 200
            && (event.equals("message")
                || (event.isEmpty()
                    && carrier.id() != null
                    && inbox.transport == TransportKind.HTTP)));
  }

  /**
   * Fails the check with this frame and its request as the evidence, unless the condition holds.
   */
  public void expect(boolean condition, String complaint) {
    if (!condition) {
      Sent request = inbox.sent().stream().filter(this::answers).findFirst().orElse(carrier);
      throw Verdict.failed(
          complaint,
          request == null ? "" : request.describe(),
          carrier == null ? text : carrier.describeResponse(text));
    }
  }
}
