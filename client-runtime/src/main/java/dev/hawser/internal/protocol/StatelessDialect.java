package dev.hawser.internal.protocol;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.model.Tool;
import dev.hawser.internal.rpc.Draft;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.wire.JsonWriter;
import dev.hawser.internal.wire.Params;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Revision 2026-07-28: every request carries its context, and over HTTP repeats some of it in
 * headers.
 */
final class StatelessDialect implements Dialect {
  private static final Set<String> NAMED = Set.of("tools/call", "resources/read", "prompts/get");

  private final ProtocolVersion version;
  private final boolean overHttp;
  private final byte[] meta;

  StatelessDialect(ProtocolVersion version, ClientIdentity client, TransportKind transport) {
    this.version = version;
    overHttp = transport == TransportKind.HTTP;
    meta =
        JsonWriter.write(
            JsonValues.object(
                "io.modelcontextprotocol/protocolVersion",
                version.id(),
                "io.modelcontextprotocol/clientInfo",
                client.info(),
                "io.modelcontextprotocol/clientCapabilities",
                client.capabilities()));
  }

  @Override
  public ProtocolVersion version() {
    return version;
  }

  @Override
  public Draft draft(
      String method, Params params, @Nullable Tool tool, Outbound.Lane lane, boolean progress) {
    return new Draft(
        method, params, meta, overHttp ? headers(method, params, tool) : Map.of(), lane, progress);
  }

  @Override
  public ChangeFeed newFeed(Session session, Announcements announcements) {
    return new ListenFeed(session, announcements);
  }

  @Override
  public String pingMethod() {
    return "server/discover";
  }

  @Override
  public @Nullable String objectionTo(JsonObject tool) {
    return overHttp ? ParamHeaders.objectionTo(tool.object("inputSchema")) : null;
  }

  /** Streamable HTTP, "Request Metadata". */
  private Map<String, String> headers(String method, Params params, @Nullable Tool tool) {
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("MCP-Protocol-Version", version.id());
    headers.put("Mcp-Method", ParamHeaders.encode(method));
    String subject = params.subject();
    if (subject != null && NAMED.contains(method)) {
      headers.put("Mcp-Name", ParamHeaders.encode(subject));
    }
    if (tool != null) {
      ParamHeaders.mirror(JsonValues.freezeObject(tool.inputSchema()), params, headers);
    }
    return headers;
  }
}
