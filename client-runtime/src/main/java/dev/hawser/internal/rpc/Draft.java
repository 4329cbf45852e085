package dev.hawser.internal.rpc;

import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.wire.Params;
import java.util.Map;
import java.util.TreeMap;

/**
 * A request that has no id yet.
 *
 * @param protocolMeta a JSON object with the era's part of {@code _meta}
 * @param progress whether to ask for progress
 */
public record Draft(
    String method,
    Params params,
    @SuppressWarnings("ArrayRecordComponent") byte[] protocolMeta,
    Map<String, String> headers,
    Outbound.Lane lane,
    boolean progress) {
  /** Returns a copy with the caller's headers. They never replace the protocol's. */
  public Draft withHeaders(Map<String, String> callers) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(callers);
    all.putAll(headers);
    return new Draft(method, params, protocolMeta, all, lane, progress);
  }
}
