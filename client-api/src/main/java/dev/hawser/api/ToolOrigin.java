package dev.hawser.api;

import dev.hawser.api.model.Tool;

/** Where one of a client's merged tools comes from. */
public interface ToolOrigin {
  /** Returns the connection to its server. */
  McpConnection connection();

  /** Returns the tool under the name that its server gives it. */
  Tool tool();
}
