package dev.hawser.api.model;

import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A server's question to the host's user: a form, or a page to visit. Its texts are the server's.
 */
public final class Elicitation extends JsonView {
  private Elicitation(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static Elicitation of(Map<String, ?> json) {
    return new Elicitation(json);
  }

  /** Returns why the server is asking. */
  public String message() {
    return textOrEmpty("message");
  }

  /** Returns the JSON Schema of a form: an object of strings, numbers, booleans and choices. */
  public Map<String, @Nullable Object> requestedSchema() {
    return json.object("requestedSchema");
  }

  /**
   * Returns the page to visit. The client lets only {@code http} and {@code https} URLs through.
   */
  public Optional<URI> url() {
    return textOrEmpty("mode").equals("url") ? optional("url").map(URI::create) : Optional.empty();
  }

  /** Returns the id by which the server may announce that the visit is over. */
  public Optional<String> id() {
    return optional("elicitationId");
  }
}
