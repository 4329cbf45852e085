package dev.hawser.api;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks for suggestions for one argument of a prompt or a resource template. Immutable. */
public final class CompletionRequest {
  private final JsonObject reference;
  private final JsonObject argument;
  private final Map<String, String> known;

  private CompletionRequest(JsonObject reference, JsonObject argument, Map<String, String> known) {
    this.reference = reference;
    this.argument = argument;
    this.known = known;
  }

  /** Completes a prompt's argument, of which {@code typed} has been entered so far. */
  public static CompletionRequest forPrompt(String prompt, String argument, String typed) {
    return of(JsonValues.object("type", "ref/prompt", "name", prompt), argument, typed);
  }

  /** Completes a template's variable, of which {@code typed} has been entered so far. */
  public static CompletionRequest forTemplate(String uriTemplate, String variable, String typed) {
    return of(JsonValues.object("type", "ref/resource", "uri", uriTemplate), variable, typed);
  }

  private static CompletionRequest of(JsonObject reference, String name, String typed) {
    return new CompletionRequest(
        reference, JsonValues.object("name", name, "value", typed), Map.of());
  }

  /** Returns a copy that tells the server the arguments that are already chosen. */
  public CompletionRequest withKnownArguments(Map<String, String> arguments) {
    return new CompletionRequest(reference, argument, Map.copyOf(arguments));
  }

  /** Returns the parameters of {@code completion/complete}. */
  public Map<String, @Nullable Object> asMap() {
    return JsonValues.object(
        "ref",
        reference,
        "argument",
        argument,
        "context",
        known.isEmpty() ? null : Map.of("arguments", known));
  }
}
