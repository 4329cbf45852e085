package dev.hawser.server.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session of the handshake era. Its state is confined to the event loop. */
final class HttpSession implements Peer {
  private static final int STREAMS_KEPT = 1024;

  private final HttpCall first;
  private final boolean resumable;
  private final Map<String, EventStream> streams = new LinkedHashMap<>();
  private @Nullable EventStream pushStream;
  private long streamCount;

  HttpSession(HttpCall first, boolean resumable) {
    this.first = first;
    this.resumable = resumable;
  }

  EventStream newStream() {
    if (!resumable) {
      return new EventStream(null);
    }
    String name = "s" + ++streamCount;
    EventStream stream = new EventStream(name);
    streams.put(name, stream);
    if (streams.size() > STREAMS_KEPT) {
      streams.remove(streams.keySet().iterator().next());
    }
    return stream;
  }

  /**
   * Answers a GET: it resumes the stream that its {@code Last-Event-ID} names, or becomes the push
   * stream.
   */
  void listen(HttpCall call) {
    String lastEventId = call.headers().getOrDefault("last-event-id", "");
    int separator = lastEventId.indexOf('_');
    EventStream resumed =
        lastEventId.matches("s\\d+_\\d{1,18}")
            ? streams.get(lastEventId.substring(0, separator))
            : null;
    if (resumed != null) {
      resumed.resume(call, Long.parseLong(lastEventId.substring(separator + 1)));
      return;
    }
    end();
    pushStream = newStream();
    pushStream.open(call);
  }

  void end() {
    if (pushStream != null) {
      pushStream.finish();
    }
  }

  @Override
  public String transport() {
    return "http";
  }

  @Override
  public void push(byte[] message) {
    onPushStream(stream -> stream.send(message));
  }

  @Override
  public void cut() {
    onPushStream(EventStream::cut);
  }

  private void onPushStream(Consumer<EventStream> action) {
    first.later(
        () -> {
          if (pushStream != null) {
            action.accept(pushStream);
          }
        });
  }
}
