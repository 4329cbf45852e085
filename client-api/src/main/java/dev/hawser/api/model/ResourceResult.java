package dev.hawser.api.model;

import java.util.List;
import java.util.Map;

/** The answer to reading a resource. One URI, such as a folder, may give several contents. */
public final class ResourceResult extends JsonView {
  private ResourceResult(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static ResourceResult of(Map<String, ?> json) {
    return new ResourceResult(json);
  }

  /** Returns the contents, in order. */
  public List<ResourceContents> contents() {
    return views("contents", ResourceContents::of);
  }

  /** Returns the texts, joined by line feeds. Blobs are left out. */
  public String text() {
    return lines(contents(), ResourceContents::text);
  }
}
