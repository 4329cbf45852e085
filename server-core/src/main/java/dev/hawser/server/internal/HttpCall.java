package dev.hawser.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An HTTP request whose body has been read. */
public final class HttpCall {
  private final HttpServerRequest request;
  private final Context context;
  private final Map<String, String> headers;
  private final @Nullable Envelope message;
  private final List<Envelope> batch;

  HttpCall(HttpServerRequest request, Context context, Buffer body) {
    this.request = request;
    this.context = context;
    Map<String, String> lowerCase = new LinkedHashMap<>();
    request.headers().forEach((name, value) -> lowerCase.put(name.toLowerCase(Locale.ROOT), value));
    headers = Collections.unmodifiableMap(lowerCase);
    Map<String, Object> json = body.length() == 0 ? null : ServerJson.read(body.getBytes());
    message = json == null ? null : new Envelope(json, headers);
    batch =
        json == null
            ? ServerJson.readBatch(body.getBytes()).stream()
                .map(each -> new Envelope(each, headers))
                .toList()
            : List.of();
  }

  public HttpServerRequest request() {
    return request;
  }

  /** Returns the headers by lower-case name. */
  public Map<String, String> headers() {
    return headers;
  }

  /** Returns the body, or null if it is not a JSON object. */
  public @Nullable Envelope message() {
    return message;
  }

  /** Returns the messages of a body that is an array of them. */
  List<Envelope> batch() {
    return batch;
  }

  /** Runs a task on the event loop that owns the fronts' state. */
  void later(Runnable task) {
    context.runOnContext(nothing -> task.run());
  }

  void answer(int status) {
    request.response().setStatusCode(status).end();
  }

  void answer(int status, byte[] json) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("content-type", "application/json")
        .end(Buffer.buffer(json));
  }

  void refuse(int status, String why) {
    answer(status, ServerJson.error(null, -32600, why, null));
  }

  /** Sends the headers of an event stream. */
  HttpServerResponse beginEvents() {
    HttpServerResponse response =
        request
            .response()
            .setChunked(true)
            .putHeader("content-type", "text/event-stream")
            .putHeader("cache-control", "no-cache")
            .putHeader("x-accel-buffering", "no");
    response.writeHead();
    return response;
  }

  /** Formats one event: the given field lines, then the data. */
  static Buffer event(String fields, byte[] data) {
    return Buffer.buffer(
        fields + "data: " + new String(data, UTF_8).replace("\n", "\ndata: ") + "\n\n");
  }
}
