package dev.hawser.conformance.internal;

import dev.hawser.api.internal.JsonObject;
import org.jspecify.annotations.Nullable;

/** The answer to a request. Its JSON is empty if an HTTP error came instead. */
public record Reply(Sent request, @Nullable Frame frame) {
  public JsonObject json() {
    return frame == null ? JsonObject.EMPTY : frame.json();
  }

  public boolean isResult() {
    return json().containsKey("result") && json().get("error") == null;
  }

  /** Returns the error code, or 0. */
  public int code() {
    return json().object("error").get("code") instanceof Integer code ? code : 0;
  }

  /** Returns the result, and fails the check if there is none. */
  public Shape result() {
    expect(isResult(), "it answered " + request.method() + " with " + outcome());
    expect(json().get("result") instanceof JsonObject, "the result is not an object");
    return new Shape(this::expect, "result", json().object("result"));
  }

  public void expectError(int wanted) {
    expect(code() == wanted, "it answered with " + outcome() + ", not error " + wanted);
  }

  public String outcome() {
    return isResult()
        ? "a result"
        : json().containsKey("error")
            ? "error " + json().object("error").get("code")
            : request.status() == 0 ? "neither a result nor an error" : "HTTP " + request.status();
  }

  public void expect(boolean condition, String complaint) {
    if (frame == null) {
      request.expect(condition, complaint);
    } else if (!condition) {
      throw Verdict.failed(complaint, request.describe(), request.describeResponse(frame.text()));
    }
  }
}
