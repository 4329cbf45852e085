package dev.hawser.internal.transport.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.wire.FrameBuffer;
import dev.hawser.internal.wire.FrameSink;
import dev.hawser.internal.wire.MessageBudget;
import dev.hawser.internal.wire.SseFramer;
import dev.hawser.lifecycle.internal.Scheduler;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A response whose head has arrived. However its body is read, that is bounded in size and time.
 */
public final class HttpReply {
  private static final int ERROR_BODY_BYTES = 64 << 10;
  private static final Pattern EVENT_START = Pattern.compile("(data|event|id|retry)?:");

  /** How long a body that is not the point of the response may take. */
  private static final Duration AFTERTHOUGHT = Duration.ofSeconds(1);

  /** Hears that a body is over, unless it was given up before. */
  @FunctionalInterface
  public interface End {
    /** The failure is null if the server ended the body properly. */
    void ended(@Nullable McpException failure);
  }

  private final HttpPool pool;
  private final Lease lease;
  private final Link link;
  private final HttpClientResponse response;
  private final Supplier<String> request;
  private final MessageBudget.Account account;

  /** Is told if the one who hears the body's end throws. */
  private final Consumer<McpException> onDefect;

  private Consumer<byte[]> chunks = chunk -> {};
  private LongSupplier unfinishedBytes = () -> 0;
  private End end = failure -> {};
  private Runnable cleanUp = () -> {};
  private Scheduler.Timer timer = Scheduler.Timer.NONE;
  private Scheduler.Timer lastCall = Scheduler.Timer.NONE;
  private @Nullable Inflation inflation;
  private long inflatedSinceEvent;
  private long timedEvent = -1;
  private long lastByteAt;
  private boolean waitingForRoom;
  private boolean over;

  HttpReply(
      HttpPool pool,
      Lease lease,
      HttpClientResponse response,
      Supplier<String> request,
      Consumer<McpException> onDefect) {
    this.onDefect = onDefect;
    this.pool = pool;
    this.lease = lease;
    lastByteAt = System.nanoTime();
    this.link = pool.link();
    this.response = response;
    this.request = request;
    account = link.inbound().openAccount(overdue -> link.run(() -> cutShort(overdue)));
    response.handler(this::read);
    response.exceptionHandler(
        error -> {
          if (!over) {
            pool.distrustIdle();
            cutShort(
                link.lost(
                        "the response to "
                            + request()
                            + (waitingForRoom
                                ? " broke off while it waited for room (maxBufferedBytes): "
                                : " broke off: ")
                            + link.faults().describe(error))
                    .httpStatus(status())
                    .build());
          }
        });
    response.endHandler(
        nothing -> {
          lease.responseEnded(response);
          finish(null);
        });
  }

  public int status() {
    return response.statusCode();
  }

  boolean isSuccess() {
    return status() / 100 == 2;
  }

  public @Nullable String header(String name) {
    return response.getHeader(name);
  }

  MultiMap headers() {
    return response.headers();
  }

  /** Returns the media type in lower case, without its parameters. */
  public String mediaType() {
    return requireNonNullElse(header("content-type"), "")
        .split(";", 2)[0]
        .strip()
        .toLowerCase(Locale.ROOT);
  }

  public boolean isEventStream() {
    return mediaType().equals("text/event-stream");
  }

  /** Returns the method and the redacted URL. */
  public String request() {
    return request.get();
  }

  /** Reads a finite body as one frame. */
  public void readFrame(FrameSink sink, End then) {
    FrameBuffer body = link.inbound().assembly().newBuffer();
    cleanUp = body::clear;
    unfinishedBytes = body::size;
    chunks =
        chunk -> {
          if (body.isEmpty()) {
            limitTime("a response body");
          }
          body.append(chunk, 0, chunk.length);
        };
    end = failure -> then.ended(failure != null ? failure : attempt(() -> body.drainTo(sink)));
  }

  /** Reads an event stream. The framer keeps the last event id and the retry delay. */
  public SseFramer readEvents(SseFramer.Sink sink, End then) {
    SseFramer events =
        new SseFramer(
            link.inbound().assembly(),
            (type, data, offset, length) -> {
              inflatedSinceEvent = 0;
              sink.event(type, data, offset, length);
            });
    cleanUp = events::close;
    link.heard();
    unfinishedBytes = events::unfinishedBytes;
    end = then;
    chunks =
        chunk -> {
          link.heard();
          events.feed(chunk, 0, chunk.length);
          if (events.unfinishedEvent() != timedEvent && !over) {
            timedEvent = events.unfinishedEvent();
            timer.cancel();
            if (timedEvent >= 0) {
              limitTime("an event");
            }
          }
        };
    return events;
  }

  /**
   * Lets the body's first bytes decide how it is read, since servers label it wrongly.
   *
   * @param reader is told whether it is an event stream, and must ask for the body
   */
  public void sniff(Consumer<Boolean> reader) {
    chunks =
        first -> {
          String start = new String(first, 0, Math.min(first.length, 16), ISO_8859_1).strip();
          boolean events =
              isEventStream()
                  ? !start.startsWith("{") && !start.startsWith("[")
                  : EVENT_START.matcher(start).lookingAt();
          if (events != isEventStream()
              || (start.startsWith("{") && !mediaType().endsWith("json"))) {
            link.scope()
                .diagnostics()
                .deviation(
                    "wrong-content-type",
                    () ->
                        "the response to "
                            + request()
                            + (events ? " is an event stream" : " is JSON")
                            + ", but is labelled '"
                            + link.faults().excerpt(mediaType())
                            + "'");
          }
          reader.accept(events);
          chunks.accept(first);
        };
    end =
        failure -> {
          reader.accept(isEventStream());
          end.ended(failure);
        };
  }

  /** Reads as much of an error's body as comes quickly. */
  public void readRefusal(Consumer<Refusal> then) {
    readRefusal(false, then);
  }

  /**
   * Reads an error's body.
   *
   * @param mayBeReply whether one that is labelled JSON gets the size and the time of any message
   */
  void readRefusal(boolean mayBeReply, Consumer<Refusal> then) {
    boolean patient = mayBeReply && mediaType().endsWith("json");
    int largest = patient ? link.scope().limits().maxMessageBytes() : ERROR_BODY_BYTES;
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    unfinishedBytes = body::size;
    end =
        failure ->
            then.accept(
                new Refusal(
                    link.inbound(),
                    status(),
                    response.headers(),
                    request(),
                    body.toByteArray(),
                    failure == null));
    Runnable cut = () -> cutShort(link.lost("the rest of the body was not waited for").build());
    chunks =
        chunk -> {
          body.writeBytes(chunk);
          if (body.size() > largest) {
            cut.run();
          }
        };
    timer = link.later(patient ? link.scope().timeouts().message() : AFTERTHOUGHT, cut);
  }

  /** Returns how long the server has sent nothing. A wait for room is not its silence. */
  Duration silence() {
    return Duration.ofNanos(waitingForRoom ? 0 : System.nanoTime() - lastByteAt);
  }

  /** Ignores the rest of the body, and gives up the connection if it does not end soon. */
  public void discard() {
    chunks = chunk -> {};
    finishSoon();
  }

  /** Reads on, but gives up the connection if the body does not end soon. */
  void finishSoon() {
    if (!over) {
      end = failure -> {};
      timer.cancel();
      lastCall = link.later(AFTERTHOUGHT, this::abort);
    }
  }

  public void abort() {
    end = failure -> {};
    cutShort(null);
  }

  private void read(Buffer chunk) {
    lastByteAt = System.nanoTime();
    McpException failure = over ? null : attempt(() -> decode(chunk.getBytes()));
    if (failure != null) {
      cutShort(failure);
    } else if (!over) {
      Optional.ofNullable(account.hold(unfinishedBytes.getAsLong())).ifPresent(this::awaitRoom);
    }
  }

  /** The wait is the client's doing, so the server's time for the message starts again after it. */
  private void awaitRoom(CompletableFuture<Void> room) {
    waitingForRoom = true;
    timer.cancel();
    pool.retire(response);
    link.pauseUntil(
        room,
        response,
        () -> {
          waitingForRoom = false;
          if (!over) {
            limitTime("a large message");
          }
        });
  }

  private void decode(byte[] bytes) {
    String encoding =
        requireNonNullElse(header("content-encoding"), "").strip().toLowerCase(Locale.ROOT);
    if (encoding.isEmpty() || encoding.equals("identity")) {
      chunks.accept(bytes);
      return;
    }
    inflation = inflation != null ? inflation : new Inflation(encoding, link.faults());
    inflation.feed(
        bytes,
        plain -> {
          // Comments are not held, but a bomb of them would hold the event loop. Half leaves room
          // for field names.
          inflatedSinceEvent += plain.length;
          link.inbound().assembly().checkSize(inflatedSinceEvent / 2);
          chunks.accept(plain);
        });
  }

  private @Nullable McpException attempt(Runnable step) {
    try {
      link.deliver(step);
      return null;
    } catch (RuntimeException | OutOfMemoryError e) {
      return link.faults().unwrap(e).toBuilder().delivery(Delivery.UNKNOWN).build();
    }
  }

  private void limitTime(String what) {
    Duration limit = link.scope().timeouts().message();
    timer.cancel();
    timer =
        link.later(
            limit,
            () ->
                cutShort(
                    link.faults()
                        .error(
                            ErrorCode.TIMEOUT,
                            Delivery.UNKNOWN,
                            what
                                + " was still unfinished "
                                + Faults.text(limit)
                                + " after its first byte (Timeouts.message)")));
  }

  /** Ends the body with a failure, and gives up its connection. */
  void cutShort(@Nullable McpException failure) {
    if (!over) {
      finish(failure);
      lease.abort();
    }
  }

  private void finish(@Nullable McpException failure) {
    if (!over) {
      over = true;
      timer.cancel();
      lastCall.cancel();
      try {
        end.ended(failure);
      } catch (RuntimeException | Error e) {
        onDefect.accept(link.faults().unwrap(e));
      } finally {
        cleanUp.run();
        account.close();
        if (inflation != null) {
          inflation.close();
        }
      }
    }
  }
}
