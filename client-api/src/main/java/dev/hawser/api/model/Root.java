package dev.hawser.api.model;

import dev.hawser.api.internal.JsonValues;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** A folder that a server should work in. It is advice, and confines nothing. */
public final class Root extends JsonView {
  private Root(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object, which needs a {@code file:} URI as {@code uri}. */
  public static Root of(Map<String, ?> json) {
    return new Root(json);
  }

  /** Makes the root of a folder, under the folder's name. */
  public static Root of(Path folder) {
    Path whole = folder.toAbsolutePath().normalize();
    return of(
        JsonValues.object(
            "uri", whole.toUri().toString(), "name", Objects.toString(whole.getFileName(), null)));
  }

  /** Returns the folder's {@code file:} URI. */
  public String uri() {
    return textOrEmpty("uri");
  }
}
