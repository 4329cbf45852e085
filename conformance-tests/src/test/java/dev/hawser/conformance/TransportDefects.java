package dev.hawser.conformance;

import static dev.hawser.conformance.Defect.handshake;
import static dev.hawser.conformance.Defect.stateless;

import dev.hawser.Json;
import dev.hawser.api.TransportKind;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.HttpAnswer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Defects in how a server's messages travel. */
final class TransportDefects {
  private static final String SESSION = "mcp-session-id";

  static final List<Defect> ALL =
      List.of(
          handshake("robustness.malformed", p -> p.wrap("sed -u '/,$/Q' | \"$@\""))
              .over(TransportKind.STDIO),
          handshake("robustness.parse-error", p -> p.wrap("sed -u '/,$/d' | \"$@\""))
              .over(TransportKind.STDIO),
          handshake("robustness.invalid-request", p -> p.wrap("sed -u '/^null$/Q' | \"$@\""))
              .over(TransportKind.STDIO),
          handshake(
              "robustness.large-request",
              p -> p.when("ping", request -> request.params().containsKey("_meta"), Fault.cut())),
          handshake("stdio.exits", p -> p.wrap("\"$@\"; exec sleep 60")).over(TransportKind.STDIO),
          handshake("stdio.stdout", p -> p.wrap("echo ready; exec \"$@\""))
              .over(TransportKind.STDIO),
          handshake(
                  "messages.utf-8",
                  p -> p.tampered().onChunk = chunk -> chunk.replace("Finds", "Fïnds"))
              .http(),
          handshake(
                  "http.origin",
                  p -> p.tampered().onRequest = (headers, body) -> headers.remove("origin"))
              .http(),
          handshake(
                  "http.origin-status", p -> p.tampered().status = code -> code == 403 ? 400 : code)
              .http(),
          handshake(
                  "http.content-type",
                  p ->
                      p.server.interceptAlways(
                          "prompts/list",
                          HttpAnswer.status(200)
                              .body(
                                  "text/plain",
                                  "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":{\"prompts\":[]}}")))
              .http(),
          handshake("http.stream-ends", p -> p.tampered().endsStreams = false).http(),
          stateless(
                  "http.no-buffering",
                  p -> p.tampered().onResponse = headers -> headers.remove("x-accel-buffering"))
              .http(),
          stateless(
                  "http.unknown-method",
                  p -> p.tampered().status = code -> code == 404 ? 200 : code)
              .http(),
          stateless(
                  "http.only-post", p -> p.server.interceptAlways("DELETE", HttpAnswer.status(404)))
              .http(),
          stateless(
                  "http.no-session",
                  p -> p.tampered().onResponse = headers -> headers.set(SESSION, "minted"))
              .http(),
          handshake("websocket.origin", Patient::acceptAnyOrigin),
          handshake(
                  "http.notification-accepted",
                  p -> p.tampered().status = code -> code == 202 ? 200 : code)
              .http(),
          handshake("http.get-stream", p -> p.server.interceptAlways("GET", HttpAnswer.status(404)))
              .http(),
          handshake(
                  "http.unsupported-version",
                  p ->
                      p.tampered().onRequest =
                          (headers, body) -> headers.remove("mcp-protocol-version"))
              .http(),
          handshake("session.id-characters", p -> renameSessions(p, id -> id.replace('-', ' ')))
              .http(),
          handshake("session.id-unique", p -> renameSessions(p, id -> id.substring(0, 4))).http(),
          handshake("session.required", p -> p.tampered().status = code -> code == 400 ? 404 : code)
              .http(),
          handshake("session.ended", p -> p.tampered().status = code -> code == 404 ? 400 : code)
              .http(),
          stateless(
                  "headers.version", p -> trust(p, "mcp-protocol-version", request -> "2026-07-28"))
              .http(),
          stateless("headers.method", p -> trust(p, "mcp-method", request -> request.get("method")))
              .http(),
          stateless(
                  "headers.method-required",
                  p ->
                      p.tampered().onRequest =
                          (headers, body) -> {
                            if (!headers.contains("mcp-method")) {
                              headers.set("mcp-method", "tools/list");
                            }
                          })
              .http(),
          stateless(
                  "headers.name",
                  p ->
                      trust(
                          p,
                          "mcp-name",
                          request -> ((Map<?, ?>) request.get("params")).get("name")))
              .http(),
          stateless(
                  "headers.encoded-name",
                  p ->
                      p.tampered().onRequest =
                          (headers, body) ->
                              headers.set(
                                  "mcp-name",
                                  String.valueOf(headers.get("mcp-name"))
                                      .replace("base64", "plain")))
              .http(),
          stateless("headers.parameter", p -> trust(p, "mcp-param-region", request -> "eu")).http(),
          handshake(
                  "sse.endpoint",
                  p ->
                      p.server.interceptAlways(
                          "GET",
                          HttpAnswer.status(200)
                              .body("text/event-stream", "event: hello\ndata: hi\n\n")))
              .over(TransportKind.SSE),
          handshake(
                  "sse.message-events",
                  p ->
                      p.tampered().onChunk =
                          chunk -> chunk.replace("event: message", "event: reply"))
              .over(TransportKind.SSE),
          handshake(
                  "sse.unknown-session",
                  p -> p.tampered().status = code -> code == 404 ? 202 : code)
              .over(TransportKind.SSE),
          handshake("auth.challenge", p -> p.intercept(request -> true, HttpAnswer.status(401)))
              .http(),
          handshake(
                  "auth.invalid-token",
                  p ->
                      p.intercept(
                          request -> !request.headers().containsKey("authorization"),
                          HttpAnswer.status(401).header("www-authenticate", "Bearer")))
              .http(),
          handshake(
                  "auth.resource-metadata",
                  p ->
                      p.intercept(
                          request -> !request.method().equals("GET"),
                          HttpAnswer.status(401).header("www-authenticate", "Bearer")))
              .http(),
          handshake(
                  "auth.resource",
                  p -> p.guarded().resource.put("resource", "https://other.example"))
              .http(),
          handshake(
                  "auth.issuer-metadata",
                  p -> p.guarded().metadata.put("issuer", "https://other.example"))
              .http(),
          handshake(
                  "auth.pkce", p -> p.guarded().metadata.remove("code_challenge_methods_supported"))
              .http());

  private TransportDefects() {}

  /** Sets a header from the body, so that the server never sees it differ. */
  private static void trust(
      Patient patient, String header, Function<Map<String, Object>, Object> value) {
    patient.tampered().onRequest =
        (headers, body) -> headers.set(header, String.valueOf(value.apply(Json.parseObject(body))));
  }

  private static void renameSessions(Patient patient, UnaryOperator<String> rename) {
    Map<String, String> real = new HashMap<>();
    patient.tampered().onResponse =
        headers ->
            Optional.ofNullable(headers.get(SESSION))
                .ifPresent(
                    id -> {
                      real.put(rename.apply(id), id);
                      headers.set(SESSION, rename.apply(id));
                    });
    patient.proxy.onRequest =
        (headers, body) ->
            Optional.ofNullable(headers.get(SESSION))
                .map(real::get)
                .ifPresent(id -> headers.set(SESSION, id));
  }
}
