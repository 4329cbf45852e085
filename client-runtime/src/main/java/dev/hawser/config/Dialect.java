package dev.hawser.config;

import dev.hawser.api.internal.JsonObject;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways in which hosts' files differ, beyond the keys that all of them may use here. */
enum Dialect {
  CLAUDE(ChronoUnit.MILLIS),
  GEMINI(ChronoUnit.MILLIS),
  CLINE(ChronoUnit.SECONDS),
  ZED(ChronoUnit.SECONDS),
  VS_CODE(null),
  UNKNOWN(null);

  /** The unit of {@code timeout}, if the dialect has one. */
  final @Nullable ChronoUnit timeoutUnit;

  Dialect(@Nullable ChronoUnit timeoutUnit) {
    this.timeoutUnit = timeoutUnit;
  }

  static Dialect of(Path file, List<String> rootKeys, JsonObject servers) {
    String path = file.toAbsolutePath().toString().replace('\\', '/');
    if (rootKeys.contains("context_servers")) {
      return ZED;
    }
    if (!rootKeys.isEmpty() && !rootKeys.contains("mcpServers")) {
      return VS_CODE;
    }
    // The files of our own scopes are in the format of .mcp.json.
    if (path.matches(".*/(\\.mcp|\\.claude|hawser/(mcp|managed-mcp|projects/\\w+))\\.json")) {
      return CLAUDE;
    }
    if (path.matches(".*/(cline_mcp_settings\\.json|\\.roo/[^/]*)")) {
      return CLINE;
    }
    return path.matches(".*/\\.gemini/[^/]*")
            || servers.keySet().stream()
                .anyMatch(name -> servers.object(name).containsKey("httpUrl"))
        ? GEMINI
        : UNKNOWN;
  }
}
