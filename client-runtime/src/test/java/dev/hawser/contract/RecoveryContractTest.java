package dev.hawser.contract;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static dev.hawser.fixture.Checks.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.StoredLifecycle;
import dev.hawser.api.Subscription;
import dev.hawser.api.SubscriptionListener;
import dev.hawser.api.TransportKind;
import dev.hawser.fixture.Checks;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.TestServer;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class RecoveryContractTest extends Contract {
  private final BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();

  @Test
  void aToolCallNeverRunsTwiceAndItsDeliveryIsTruthful() {
    McpConnection connection = connect();
    server.once("tools/call", Fault.crash());

    McpException lost =
        fails(ErrorCode.CONNECTION_LOST, Delivery.UNKNOWN, () -> echo(connection, "once"));

    assertThat(echo(connection, "after")).isEqualTo("after");
    assertThat(server.received("tools/call"))
        .extracting(call -> call.arguments().get("text"))
        .containsExactly("once", "after");
    if (way.transport == TransportKind.STDIO) {
      assertThat(lost.exitCode()).hasValue(TestServer.CRASH_EXIT_CODE);
      assertThat(lost.stderrTail()).contains("The test server crashed.");
    }
  }

  @Test
  void anIdempotentCallAndAReadAreSentAgain() {
    McpConnection connection = connect();

    server.once("tools/call", Fault.crash());
    assertThat(
            connection
                .callTool(
                    "echo", Map.of("text", "twice"), CallOptions.builder().idempotent(true).build())
                .text())
        .isEqualTo("twice");
    server.once("resources/read", Fault.crash());
    assertThat(connection.readResource(NOTES).text()).isEqualTo("Nothing noted yet.");

    assertThat(server.received("tools/call")).hasSize(2);
    assertThat(server.received("resources/read")).hasSize(2);
  }

  @Test
  void readyMeansRestored() throws Exception {
    McpConnection connection = connect();
    Subscription subscription = connection.subscribe(NOTES, updates::add);

    server.stop();
    connection.awaitPhase(Phase.RECONNECTING, Checks.PATIENCE);
    eventually(() -> assertThat(server.subscriptions()).isEmpty());
    server.offering().tool("added-while-down", call -> call.replyText(""));
    server.restart();
    connection.awaitPhase(Phase.READY, Checks.PATIENCE);

    assertThat(server.subscriptions()).containsExactly(NOTES);
    assertThat(connection.lifecycle().generation()).isGreaterThan(1);
    assertThat(connection.catalog().tool("added-while-down")).isPresent();
    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(NOTES, true));
    server.offering().touch(NOTES);
    eventually(() -> assertThat(updates).contains(ResourceUpdate.of(NOTES, false)));
    assertThat(subscription.isActive()).isTrue();
  }

  @Test
  void updatesFlowAgainAfterACrashThatIsOverAtOnce() throws Exception {
    McpConnection connection = connect();
    connection.subscribe(NOTES, updates::add);

    server.crash();

    assertThat(next(updates).isResync()).isTrue();
    server.offering().touch(NOTES);
    assertThat(next(updates).isResync()).isFalse();
  }

  @Test
  void aSubscriptionThatCannotBeRestoredIsEndedAloud() throws Exception {
    McpConnection connection = connect();
    CompletableFuture<McpException> ended = new CompletableFuture<>();
    Subscription subscription =
        connection.subscribe(
            NOTES,
            new SubscriptionListener() {
              @Override
              public void onUpdate(ResourceUpdate update) {
                updates.add(update);
              }

              @Override
              public void onEnded(McpException cause) {
                ended.complete(cause);
              }
            });
    server.always(way.subscribeMethod(), Fault.error(-32602, "no longer watchable"));

    connection.reconnect();
    connection.awaitPhase(Phase.READY, Checks.PATIENCE);

    assertThat(ended.get()).hasMessageContaining("no longer watchable");
    assertThat(subscription.isActive()).isFalse();
    assertThat(connection.lifecycle().subscriptions()).isEmpty();
    eventually(() -> assertThat(events.endedSubscriptions).containsExactly(NOTES));
    assertThat(updates).isEmpty();
  }

  @Test
  void anAddedServerIsTriedUntilItIsUpAndTheBreakerRefusesCallsMeanwhile() {
    server.stop();
    McpConnection connection = client.add(config().build());

    fails(ErrorCode.UNAVAILABLE, Delivery.NOT_SENT, () -> echo(connection, "too early"));
    assertThat(connection.lifecycle().lastFailure()).contains(ErrorCode.CONNECT_FAILED);

    server.restart();
    connection.awaitPhase(Phase.READY, Checks.PATIENCE);
    assertThat(echo(connection, "in time")).isEqualTo("in time");
    assertThat(server.received("tools/call")).hasSize(1);
  }

  @Test
  void aConnectThatThrowsLeavesNothingRunning() {
    server.stop();

    fails(ErrorCode.CONNECT_FAILED, Delivery.NOT_SENT, this::connect);

    assertThat(client.connections()).isEmpty();
    assertThat(ProcessHandle.current().descendants()).isEmpty();
    server.restart();
    assertThat(echo(connect(), "the name is free")).isEqualTo("the name is free");
  }

  @Test
  void aDisabledServerRefusesCallsAndComesBackWithItsSubscriptions() throws Exception {
    McpConnection connection = connect();
    connection.subscribe(NOTES, updates::add);

    connection.disable();

    assertThat(connection.lifecycle().phase()).isEqualTo(Phase.DISABLED);
    fails(ErrorCode.DISABLED, Delivery.NOT_SENT, () -> echo(connection, "refused"));
    eventually(() -> assertThat(server.subscriptions()).isEmpty());

    connection.enable();

    assertThat(echo(connection, "waited")).isEqualTo("waited");
    assertThat(server.subscriptions()).containsExactly(NOTES);
    assertThat(next(updates).isResync()).isTrue();
  }

  @Test
  void removingForgetsSubscriptionsAndSparesANewConnectionOfTheSameName() {
    McpConnection old = connect();
    Subscription subscription = old.subscribe(NOTES, updates::add);

    assertThat(client.remove("test")).isTrue();
    McpConnection fresh = connect();

    fails(ErrorCode.CLOSED, Delivery.NOT_SENT, () -> echo(old, "gone"));
    assertThat(subscription.isActive()).isFalse();
    assertThat(fresh.lifecycle().subscriptions()).isEmpty();
    eventually(() -> assertThat(old.lifecycle().phase()).isEqualTo(Phase.IDLE));
    assertThat(echo(fresh, "untouched")).isEqualTo("untouched");
    assertThat(client.storedLifecycles())
        .extracting(StoredLifecycle::phase)
        .containsExactly(Phase.READY);
  }

  @Test
  void aResolverFindsAServerThatHasMoved() throws Exception {
    AtomicReference<TestServer> current = new AtomicReference<>(server);
    McpConnection connection =
        client.add(config().build(), added -> way.config(current.get()).build());
    connection.subscribe(NOTES, updates::add);

    TestServer moved = own(way.server().start());
    current.set(moved);
    server.stop();

    eventually(() -> assertThat(moved.subscriptions()).containsExactly(NOTES));
    assertThat(next(updates).isResync()).isTrue();
    assertThat(echo(connection, "moved")).isEqualTo("moved");
    assertThat(moved.received("tools/call")).hasSize(1);
  }
}
