package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.api.CachePolicy;
import dev.hawser.api.CacheStatus;
import dev.hawser.api.CallOptions;
import dev.hawser.api.Catalog;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.Limits;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.Phase;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.api.WireListener;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Recorder;
import dev.hawser.fixture.Way;
import dev.hawser.lifecycle.LifecycleStores;
import dev.hawser.testkit.TestServer;
import io.vertx.core.Vertx;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How the client sits in its host: threads, listeners and settings. */
class HostTest extends ClientFixture {
  @Test
  void aLentVertxIsUsedAndLeftRunningAndItsEventLoopsAreNeverBlocked() {
    TestServer server = own(TestServer.builder().start());
    Vertx vertx = Vertx.vertx();
    own(() -> vertx.close().await());
    McpClient guest = own(Hawser.builder().vertx(vertx).build());
    Executor eventLoop = task -> vertx.runOnContext(nothing -> task.run());
    McpConnection connection =
        CompletableFuture.supplyAsync(
                () -> guest.add(Way.config(TransportKind.HTTP, server).build()), eventLoop)
            .join();

    assertThatThrownBy(
            CompletableFuture.supplyAsync(() -> echo(connection, "blocking"), eventLoop)::join)
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("async()");
    assertThat(
            CompletableFuture.supplyAsync(
                    () -> connection.async().callTool("echo", Map.of("text", "async")), eventLoop)
                .join()
                .join()
                .text())
        .isEqualTo("async");

    CompletableFuture.supplyAsync(guest::closeAsync, eventLoop).join().join();
    assertThat(CompletableFuture.supplyAsync(() -> "running", eventLoop).join())
        .isEqualTo("running");
    assertThat(server.received("tools/call")).hasSize(1);
  }

  @Test
  void listenersThatBlockHoldUpNoCallAndNoOtherServer() {
    TestServer server = own(TestServer.builder().start());
    CompletableFuture<Void> release = new CompletableFuture<>();
    AtomicInteger blocked = new AtomicInteger();
    List<McpConnection> connections = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      McpConnection connection =
          client.connect(ServerConfig.remote("s" + i, server.webSocketUrl()).build());
      connection.subscribe(
          NOTES,
          update -> {
            blocked.incrementAndGet();
            release.join();
          });
      connections.add(connection);
    }

    server.offering().touch(NOTES);

    eventually(() -> assertThat(blocked).hasValue(5));
    assertThat(connections.get(0).async().callTool("echo", Map.of("text", "through")).join().text())
        .isEqualTo("through");
    release.complete(null);
  }

  @Test
  void aListenerThatFallsBehindGetsTheLatestAndTheRestIsCounted() {
    TestServer server = own(TestServer.builder().start());
    McpConnection connection =
        client.connect(
            Way.config(TransportKind.WEBSOCKET, server)
                .limits(Limits.builder().maxQueuedEvents(10).build())
                .build());
    CompletableFuture<Void> release = new CompletableFuture<>();
    List<Double> seen = new CopyOnWriteArrayList<>();

    connection.callTool(
        "count",
        Map.of("steps", 1000, "millis", 0),
        CallOptions.builder()
            .onProgress(
                progress -> {
                  release.join();
                  seen.add(progress.progress());
                })
            .build());
    release.complete(null);

    eventually(() -> assertThat(seen).endsWith(1000.0));
    assertThat(seen).isSorted().hasSizeLessThanOrEqualTo(12);
    assertThat(connection.lifecycle().counters().mergedEvents()).isEqualTo(1000 - seen.size());
  }

  @Test
  void aListenerMayCloseTheClient() {
    TestServer server = own(TestServer.builder().start());
    CompletableFuture<Void> closed = new CompletableFuture<>();
    McpConnection connection = client.connect(Way.config(TransportKind.HTTP, server).build());
    connection.subscribe(
        NOTES,
        update -> {
          client.close();
          closed.complete(null);
        });

    server.offering().touch(NOTES);

    closed.join();
    assertThat(connection.lifecycle().phase()).isEqualTo(Phase.IDLE);
  }

  @Test
  void theWireIsTracedWithSecretsMasked() {
    TestServer server = own(TestServer.builder().start());
    List<String> wire = new CopyOnWriteArrayList<>();
    McpClient traced =
        own(
            Hawser.builder()
                .wireListener(
                    new WireListener() {
                      @Override
                      public void onSent(String name, String message) {
                        wire.add("> " + message);
                      }

                      @Override
                      public void onReceived(String name, String message) {
                        wire.add("< " + message);
                      }
                    })
                .build());

    assertThat(
            echo(
                traced.connect(
                    Way.config(TransportKind.HTTP, server)
                        .header("Authorization", "Bearer canary-123")
                        .build()),
                "it is canary-123"))
        .isEqualTo("it is canary-123");
    traced.close();

    assertThat(wire.stream().filter(line -> line.contains("it is ***")).map(line -> line.charAt(0)))
        .containsExactly('>', '<');
    assertThat(wire).noneMatch(line -> line.contains("canary"));
  }

  @ParameterizedTest
  @EnumSource(TransportKind.class)
  void aClosedClientIsNotKeptAliveByAnything(TransportKind transport) {
    WeakReference<Recorder> listener =
        useAndClose(Way.config(transport, own(TestServer.builder().start())).build());

    eventually(
        () -> {
          System.gc();
          assertThat(listener.get()).isNull();
        });
  }

  private static WeakReference<Recorder> useAndClose(ServerConfig config) {
    Recorder listener = new Recorder();
    try (McpClient brief = Hawser.builder().listener(listener).build()) {
      echo(brief.connect(config), "hi");
    }
    return new WeakReference<>(listener);
  }

  @Test
  void aDisabledServerStartsNothingAndANameIsUsedOnce() {
    ServerConfig config = ServerConfig.stdio("off", "no-such-server").enabled(false).build();

    fails(ErrorCode.DISABLED, Delivery.NOT_SENT, () -> client.connect(config));
    McpConnection connection = client.add(config);

    fails(ErrorCode.DISABLED, Delivery.NOT_SENT, connection::tools);
    connection.awaitPhase(Phase.DISABLED, Checks.PATIENCE);
    assertThat(connection.lifecycle().generation()).isZero();
    fails(ErrorCode.INVALID_CONFIG, Delivery.NOT_SENT, () -> client.add(config));
  }

  @Test
  void badSettingsAreRefusedByNameAndNeverQuoteASecret() {
    URI url = URI.create("https://example.com/mcp");
    Map<String, Runnable> refusals =
        Map.of(
            "1 to 64 characters", () -> ServerConfig.stdio("x".repeat(65), "sh").build(),
            "must start with http://",
                () -> ServerConfig.remote("a", URI.create("ftp://example.com/?hunter2")).build(),
            "header Authorization holds a control character",
                () ->
                    ServerConfig.remote("a", url)
                        .header("Authorization", "hunter2\r\nX: 1")
                        .build(),
            "cannot carry revision",
                () ->
                    ServerConfig.remote("a", url)
                        .transport(TransportKind.SSE)
                        .protocolVersion(ProtocolVersion.V2026_07_28)
                        .build(),
            "maxMessageBytes must be positive", () -> Limits.builder().maxMessageBytes(0),
            "maxStale must not be under ttl",
                () -> CachePolicy.builder().maxStale(Duration.ofSeconds(1)).build(),
            "needs a namespace",
                () -> Hawser.builder().lifecycleStore(LifecycleStores.inMemory()).build());

    refusals.forEach(
        (complaint, action) ->
            assertThat(fails(ErrorCode.INVALID_CONFIG, Delivery.NOT_SENT, action::run))
                .hasMessageContaining(complaint)
                .hasMessageNotContaining("hunter2"));
  }

  @Test
  void theHostsExecutorRunsTheCallbacksAndIsLeftRunning() throws Exception {
    TestServer server = own(TestServer.builder().start());
    ExecutorService executor = Executors.newCachedThreadPool(work -> new Thread(work, "the-hosts"));
    own(executor::shutdownNow);
    McpClient guest = own(Hawser.builder().callbackExecutor(executor).build());
    CompletableFuture<String> heardOn = new CompletableFuture<>();
    guest
        .connect(Way.config(TransportKind.WEBSOCKET, server).build())
        .subscribe(NOTES, update -> heardOn.complete(Thread.currentThread().getName()));

    server.offering().touch(NOTES);

    assertThat(heardOn.get()).isEqualTo("the-hosts");
    guest.close();
    assertThat(executor.isShutdown()).isFalse();
  }

  @Test
  void clientsThatShareADiscoveryCacheListOnce() {
    TestServer server = own(Way.HTTP_JSON_HANDSHAKE.server().start());
    ServerConfig config =
        Way.config(TransportKind.HTTP, server).discoveryCache(CachePolicy.defaults()).build();
    Hawser.Builder sharing = Hawser.builder().discoveryCache(DiscoveryCache.inMemory());

    Catalog first = own(sharing.build()).connect(config).catalog();
    Catalog second = own(sharing.build()).connect(config).catalog();

    assertThat(second.cache().orElseThrow().state()).isEqualTo(CacheStatus.State.FRESH);
    assertThat(second.tools()).isNotEmpty().isEqualTo(first.tools());
    assertThat(server.received("tools/list")).hasSize(1);
  }
}
