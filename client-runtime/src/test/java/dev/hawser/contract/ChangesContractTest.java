package dev.hawser.contract;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static dev.hawser.fixture.Checks.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.Catalog;
import dev.hawser.api.CatalogChange;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.ListKind;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.Subscription;
import dev.hawser.api.model.Prompt;
import dev.hawser.api.model.Resource;
import dev.hawser.api.model.ResourceTemplate;
import dev.hawser.api.model.Tool;
import dev.hawser.testkit.Fault;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class ChangesContractTest extends Contract {
  private final BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();

  @Test
  void listsEveryPageOfEveryList() {
    McpConnection connection = connect();

    assertThat(connection.tools())
        .extracting(Tool::name)
        .containsExactly("echo", "add", "count", "note", "fail");
    assertThat(connection.resources())
        .extracting(Resource::uri)
        .containsExactly(NOTES, "sample://bytes");
    assertThat(connection.resourceTemplates())
        .extracting(ResourceTemplate::uriTemplate)
        .containsExactly("sample://knots/{name}");
    assertThat(connection.async().prompts().join())
        .extracting(Prompt::name)
        .containsExactly("explain");
    assertThat(server.received("tools/list")).hasSize(3);
  }

  @Test
  void aChangedListReachesTheCatalogueAndListenersAsADifference() {
    McpConnection connection = connect();
    Catalog before = connection.catalog();

    server.offering().tool("splice", call -> call.replyText("spliced"));

    eventually(() -> assertThat(events.catalogs).hasSize(2));
    CatalogChange change = events.catalogs.get(1);
    assertThat(change.added(ListKind.TOOLS)).containsExactly("splice");
    assertThat(change.removed(ListKind.TOOLS)).isEmpty();
    assertThat(change.changed(ListKind.TOOLS)).isEmpty();
    assertThat(connection.catalog().version()).isEqualTo(before.version() + 1);
    assertThat(connection.tools()).hasSize(6);
    assertThat(before.tools()).hasSize(5);
  }

  @Test
  void aFailedToolListingIsVisibleAndNotASilentZero() {
    server.always("tools/list", Fault.error(-32603, "index is rebuilding"));

    McpConnection connection = connect();

    assertThat(connection.catalog().toolsError().orElseThrow())
        .hasMessageContaining("index is rebuilding");
    fails(ErrorCode.RPC_ERROR, Delivery.ANSWERED, connection::tools);
    assertThat(connection.prompts()).hasSize(1);
    assertThat(echo(connection, "callable")).isEqualTo("callable");
  }

  @Test
  void listenersOfOneUriShareOneSubscription() throws Exception {
    McpConnection connection = connect();
    BlockingQueue<ResourceUpdate> others = new LinkedBlockingQueue<>();
    Subscription first = connection.subscribe(NOTES, updates::add);
    int requests = server.received(way.subscribeMethod()).size();
    Subscription second = connection.subscribe(NOTES, others::add);
    assertThat(server.received(way.subscribeMethod())).hasSize(requests);
    assertThat(first.hasPushChannel()).isTrue();

    server.offering().touch(NOTES);
    assertThat(List.of(next(updates), next(others))).containsOnly(ResourceUpdate.of(NOTES, false));

    first.close();
    server.offering().touch(NOTES);
    next(others);
    assertThat(updates).isEmpty();
    assertThat(server.subscriptions()).containsExactly(NOTES);

    second.close();
    eventually(() -> assertThat(server.subscriptions()).isEmpty());
    assertThat(connection.lifecycle().subscriptions()).isEmpty();
    eventually(() -> assertThat(events.updates).hasSize(2));
  }

  @Test
  void aRefusedSubscriptionFailsItsCallerAndSparesTheRest() throws Exception {
    McpConnection connection = connect();
    connection.subscribe(NOTES, updates::add);

    fails(
        way.version.isStateless() ? ErrorCode.UNSUPPORTED_CAPABILITY : ErrorCode.RPC_ERROR,
        Delivery.ANSWERED,
        () -> connection.subscribe("absent://thing", updates::add));

    assertThat(connection.lifecycle().subscriptions()).containsExactly(NOTES);
    server.offering().touch(NOTES);
    assertThat(next(updates).uri()).isEqualTo(NOTES);
  }

  @Test
  void aListenerMayCallTheClient() {
    McpConnection connection = connect();
    CompletableFuture<String> reread = new CompletableFuture<>();
    connection.subscribe(
        NOTES,
        update ->
            reread.complete(
                connection.tools().size() + " " + connection.readResource(update.uri()).text()));

    connection.callTool("note", Map.of("text", "high tide at six"));

    assertThat(reread.join()).isEqualTo("5 high tide at six");
  }
}
