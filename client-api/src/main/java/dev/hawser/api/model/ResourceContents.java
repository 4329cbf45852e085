package dev.hawser.api.model;

import java.util.Map;
import java.util.Optional;

/** The contents of one resource: a text or a blob. */
public final class ResourceContents extends JsonView {
  private ResourceContents(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static ResourceContents of(Map<String, ?> json) {
    return new ResourceContents(json);
  }

  /** Returns the URI of the resource. */
  public String uri() {
    return textOrEmpty("uri");
  }

  /** Returns its media type. */
  public Optional<String> mimeType() {
    return optional("mimeType");
  }

  /** Returns the text of a text resource. */
  public Optional<String> text() {
    return optional("text");
  }

  /**
   * Decodes the bytes of a binary resource.
   *
   * @throws IllegalArgumentException if the server did not send Base64
   */
  public Optional<byte[]> blob() {
    return base64("blob");
  }
}
