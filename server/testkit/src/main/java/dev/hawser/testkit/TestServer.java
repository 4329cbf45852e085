package dev.hawser.testkit;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hawser.server.internal.Bounds;
import dev.hawser.server.internal.Envelope;
import dev.hawser.server.internal.HttpCall;
import dev.hawser.server.internal.HttpFronts;
import dev.hawser.server.internal.MessageHandler;
import dev.hawser.server.internal.Revisions;
import dev.hawser.server.internal.Site;
import java.net.BindException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One MCP server inside the test's JVM, reachable on loopback by all four transports. Over stdio
 * the client starts a real child process, which relays to it.
 *
 * <pre>{@code
 * try (TestServer server = TestServer.builder().revisions("2025-11-25").start()) {
 *   server.once("tools/call", Fault.crash());
 *   // Point the client at server.httpUrl() or server.command(), and call the tool "echo".
 *   assertEquals(1, server.received("tools/call").size());
 * }
 * }</pre>
 */
public final class TestServer implements AutoCloseable {
  /** The exit code of the stdio children when the server crashes. */
  public static final int CRASH_EXIT_CODE = 70;

  private final Queue<Received> received = new ConcurrentLinkedQueue<>();
  private final Queue<Received> httpRequests = new ConcurrentLinkedQueue<>();
  private final Script<HttpAnswer> httpScript = new Script<>();
  private final Dispatcher dispatcher;
  private final RelayFront relay;
  private final HttpFronts fronts;
  private final int port;
  private volatile Function<Received, Optional<HttpAnswer>> guard = request -> Optional.empty();

  private TestServer(Builder builder) {
    Settings settings =
        new Settings(
            new Revisions(builder.revisions),
            builder.capabilities,
            builder.pageSize,
            builder.ttl,
            null);
    settings = builder.cassette == null ? settings : settings.replaying(builder.cassette);
    dispatcher = new Dispatcher(settings, received::add, this::crash);
    if (builder.samples) {
      Samples.addTo(dispatcher.offering);
    }
    relay = new RelayFront(dispatcher);
    fronts =
        new HttpFronts(
            new ScriptedSite(),
            new HttpFronts.Options(
                settings.revisions(),
                builder.streamedReplies,
                builder.resumable,
                builder.pushStream,
                /* webSocket= */ true),
            Bounds.LAX);
    port = fronts.listen("127.0.0.1", 0);
  }

  /** Starts the settings of a server. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the command line of a stdio child. */
  public List<String> command() {
    return relay.command();
  }

  /** Returns the Streamable HTTP endpoint. */
  public URI httpUrl() {
    return URI.create("http://127.0.0.1:" + port + "/mcp");
  }

  /** Returns the stream of the legacy HTTP+SSE transport. */
  public URI sseUrl() {
    return URI.create("http://127.0.0.1:" + port + "/sse");
  }

  /** Returns the URL of its WebSocket endpoint. */
  public URI webSocketUrl() {
    return URI.create("ws://127.0.0.1:" + port + "/ws");
  }

  /**
   * Returns what the server offers. It starts with the tools {@code echo}, {@code add}, {@code
   * count}, {@code note} and {@code fail}, the resources {@code sample://notes} and {@code
   * sample://bytes}, the template {@code sample://knots/{name}} and the prompt {@code explain}.
   */
  public Offering offering() {
    return dispatcher.offering;
  }

  /** Gives the next request of a JSON-RPC method to the responder. Several are used in order. */
  public void once(String method, Responder responder) {
    dispatcher.script.once(method, responder);
  }

  /** Gives every request of a JSON-RPC method to the responder, after any {@link #once}. */
  public void always(String method, Responder responder) {
    dispatcher.script.always(method, responder);
  }

  /**
   * Answers the next HTTP request before the server sees it. The method is that of its JSON-RPC
   * message, or {@code GET} or {@code DELETE}.
   */
  public void interceptOnce(String method, HttpAnswer answer) {
    httpScript.once(method, answer);
  }

  /** Answers every such HTTP request, after any {@link #interceptOnce}. */
  public void interceptAlways(String method, HttpAnswer answer) {
    httpScript.always(method, answer);
  }

  /**
   * Shows every HTTP request to a guard before anything else, as an authorizing proxy would see it.
   * The guard may answer it, and must not block.
   */
  public void guard(Function<Received, Optional<HttpAnswer>> value) {
    guard = value;
  }

  /** Drops all scripts and interceptions, and leaves the guard. */
  public void behave() {
    dispatcher.script.clear();
    httpScript.clear();
  }

  /**
   * Returns every JSON-RPC message that the server accepted, in order. Restarts do not clear it.
   */
  public List<Received> received() {
    return List.copyOf(received);
  }

  /** Returns the accepted messages of one method. */
  public List<Received> received(String method) {
    return received.stream().filter(message -> message.method().equals(method)).toList();
  }

  /**
   * Returns the HTTP requests of one method, as {@link #interceptOnce} names them, accepted or not.
   */
  public List<Received> httpRequests(String method) {
    return httpRequests.stream().filter(request -> request.method().equals(method)).toList();
  }

  /** Returns the URIs that some client is subscribed to now. */
  public Set<String> subscriptions() {
    return dispatcher.subscriptions.all();
  }

  /** Cuts every network connection. Streamable HTTP sessions live on. */
  public void cutConnections() {
    fronts.cutConnections();
  }

  /** Forgets every HTTP session without telling the clients. */
  public void expireSessions() {
    fronts.forgetSessions();
  }

  /**
   * Loses all connections and sessions, and is up again at once. Children complain on stderr and
   * exit with {@link #CRASH_EXIT_CODE}.
   */
  public void crash() {
    relay.exitAll(CRASH_EXIT_CODE, "The test server crashed.\n");
    dispatcher.events.crash();
    fronts.crash();
  }

  /** Crashes and stays down: connections are refused, and children exit as they start. */
  public void stop() {
    relay.setDown(true);
    relay.exitAll(CRASH_EXIT_CODE, "The test server crashed.\n");
    dispatcher.events.crash();
    fronts.stop();
  }

  /** Comes up again at the same addresses, stopping first if need be. */
  public void restart() {
    stop();
    listenAgain();
    relay.setDown(false);
  }

  /**
   * The JDK frees a closed channel's port only at its selector's next turn, which may be after the
   * close has been reported.
   */
  private void listenAgain() {
    long deadline = System.nanoTime() + SECONDS.toNanos(2);
    while (true) {
      try {
        fronts.listen("127.0.0.1", port);
        return;
      } catch (CompletionException e) {
        if (!(e.getCause() instanceof BindException) || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(MILLISECONDS.toNanos(1));
      }
    }
  }

  /**
   * Stops the server.
   *
   * @throws AssertionError if an assertion has failed in a responder
   */
  @Override
  public void close() {
    relay.close();
    fronts.close();
    dispatcher.close();
    dispatcher.throwFailedAssertion();
  }

  /** Records each HTTP request, and lets the guard and the interceptions answer it first. */
  private final class ScriptedSite implements Site {
    @Override
    public boolean admit(HttpCall call) {
      Envelope message = call.message();
      String method = message == null ? call.request().method().name() : message.method();
      Received request =
          new Received(
              "http", method, requireNonNullElse(message, new Envelope(Map.of(), call.headers())));
      httpRequests.add(request);
      HttpAnswer answer = guard.apply(request).orElseGet(() -> httpScript.next(method));
      if (answer != null) {
        answer.writeTo(call);
      }
      return answer == null && call.checkOrigin(Set.of());
    }

    @Override
    public @Nullable MessageHandler serverAt(String base) {
      return base.isEmpty() ? dispatcher : null;
    }
  }

  /**
   * By default the server speaks all five revisions, advertises everything and replies in plain
   * JSON.
   */
  public static final class Builder {
    private List<String> revisions = Settings.DEFAULT.revisions().all();
    private Map<String, ?> capabilities = Settings.DEFAULT.capabilities();
    private int pageSize = Settings.DEFAULT.pageSize();
    private Duration ttl = Settings.DEFAULT.ttl();
    private boolean samples = true;
    private @Nullable Cassette cassette;
    private boolean streamedReplies;
    private boolean resumable;
    private boolean pushStream = true;

    private Builder() {}

    /**
     * Sets the revisions that it speaks, by date. A date from 2026-07-28 on is of the stateless
     * era.
     */
    public Builder revisions(String first, String... more) {
      revisions = Stream.concat(Stream.of(first), Arrays.stream(more)).sorted().toList();
      return this;
    }

    /** Sets the capabilities that it advertises. */
    public Builder capabilities(Map<String, ?> value) {
      capabilities = value;
      return this;
    }

    /** Sets the items on each page of a list. */
    public Builder pageSize(int value) {
      pageSize = value;
      return this;
    }

    /** Sets the {@code ttlMs} of cacheable results. */
    public Builder ttl(Duration value) {
      ttl = value;
      return this;
    }

    /** With {@code false}, it starts with nothing on offer. */
    public Builder samples(boolean value) {
      samples = value;
      return this;
    }

    /** With {@code true}, Streamable HTTP sends even a lone reply as an event stream. */
    public Builder streamedReplies(boolean value) {
      streamedReplies = value;
      return this;
    }

    /** With {@code true}, the events of a session have ids, and cut streams can be resumed. */
    public Builder resumable(boolean value) {
      resumable = value;
      return this;
    }

    /** With {@code false}, a session's GET is answered 405. */
    public Builder pushStream(boolean value) {
      pushStream = value;
      return this;
    }

    /**
     * Answers as a recording does, in its revision, in place of the {@linkplain
     * TestServer#offering() offering}. Scripts and faults still come first.
     */
    public Builder replay(Cassette value) {
      cassette = value;
      return this;
    }

    /** Starts the server, and blocks until it listens. */
    public TestServer start() {
      return new TestServer(this);
    }
  }
}
