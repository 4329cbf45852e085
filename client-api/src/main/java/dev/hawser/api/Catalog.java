package dev.hawser.api;

import dev.hawser.api.model.Prompt;
import dev.hawser.api.model.Resource;
import dev.hawser.api.model.ResourceTemplate;
import dev.hawser.api.model.ServerInfo;
import dev.hawser.api.model.Tool;
import java.util.List;
import java.util.Optional;

/** An immutable snapshot of what a server offers. */
public interface Catalog {
  /** Returns a number that grows with every real change; 0 before the first discovery. */
  long version();

  /** Returns what the server says of itself; empty before the first discovery. */
  Optional<ServerInfo> server();

  /** Returns the tools that the server's filters allow, in its order. */
  List<Tool> tools();

  /** Finds a tool by name. */
  Optional<Tool> tool(String name);

  /** Returns the resources, in the server's order. */
  List<Resource> resources();

  /** Returns the resource templates, in the server's order. */
  List<ResourceTemplate> resourceTemplates();

  /** Returns the prompts, in the server's order. */
  List<Prompt> prompts();

  /**
   * Returns why the tools could not be listed, so that an empty list is not taken for the truth.
   */
  default Optional<McpException> toolsError() {
    return error(ListKind.TOOLS);
  }

  /** Returns why the last attempt to read a list failed. */
  Optional<McpException> error(ListKind list);

  /** Returns whether a list was cut short at one of the {@link Limits}. */
  boolean isTruncated(ListKind list);

  /** Returns what the discovery cache did for this generation, if the server opted in. */
  Optional<CacheStatus> cache();
}
