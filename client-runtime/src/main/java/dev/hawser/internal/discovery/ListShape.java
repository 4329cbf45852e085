package dev.hawser.internal.discovery;

import dev.hawser.api.ListKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.model.JsonView;
import dev.hawser.api.model.Prompt;
import dev.hawser.api.model.Resource;
import dev.hawser.api.model.ResourceTemplate;
import dev.hawser.api.model.Tool;
import java.util.function.Function;

/**
 * How one of the lists looks on the wire.
 *
 * @param field the member of a page that holds the items
 * @param key the member that identifies an item
 */
public record ListShape(
    String capability,
    String method,
    String field,
    String key,
    Function<JsonObject, JsonView> view) {
  public static ListShape of(ListKind kind) {
    return switch (kind) {
      case TOOLS -> new ListShape("tools", "tools/list", "tools", "name", Tool::of);
      case RESOURCES ->
          new ListShape("resources", "resources/list", "resources", "uri", Resource::of);
      case RESOURCE_TEMPLATES ->
          new ListShape(
              "resources",
              "resources/templates/list",
              "resourceTemplates",
              "uriTemplate",
              ResourceTemplate::of);
      case PROMPTS -> new ListShape("prompts", "prompts/list", "prompts", "name", Prompt::of);
    };
  }
}
