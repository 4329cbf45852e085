package dev.hawser.cli;

import static java.util.Objects.requireNonNull;

import dev.hawser.Hawser;
import dev.hawser.api.CatalogChange;
import dev.hawser.api.ConnectionListener;
import dev.hawser.api.ListKind;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.PhaseChange;
import dev.hawser.api.ResourceUpdate;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "watch",
    description = "Stay connected, and print lifecycle events and updates until interrupted.")
final class WatchCommand extends TargetCommand implements ConnectionListener {
  @Parameters(paramLabel = "URI", arity = "0..*", description = "Resources to subscribe to.")
  List<String> uris = new ArrayList<>();

  /**
   * Completes when nobody reads the output any more, and fails when the connection does for good.
   */
  private final CompletableFuture<Void> over = new CompletableFuture<>();

  @Override
  void prepare(Hawser.Builder client) {
    client.listener(this);
  }

  @Override
  int run(McpConnection server) {
    for (String uri : uris) {
      // The connection's own event prints the update, and those of sub-resources too.
      if (!server.subscribe(uri, update -> {}).hasPushChannel()) {
        terminal().note("warning: the server offers no stream for updates");
      }
      print("subscribed", uri, Map.of("uri", uri));
    }
    try {
      over.get();
    } catch (ExecutionException e) {
      throw (McpException) requireNonNull(e.getCause());
    } catch (InterruptedException signal) {
      // The usual way to end this command.
    }
    return HawserCommand.OK;
  }

  @Override
  public void onPhase(String server, PhaseChange change) {
    Map<String, Object> fields = new LinkedHashMap<>(Map.of("phase", change.to().name()));
    fields.put("generation", change.generation());
    change.cause().ifPresent(cause -> fields.put("cause", HawserCommand.toJson(cause)));
    print(
        "phase",
        change.to()
            + ", generation "
            + change.generation()
            + change.cause().map(cause -> ". " + cause.getMessage()).orElse(""),
        fields);
    if (change.to() == Phase.FAILED) {
      change.cause().ifPresent(over::completeExceptionally);
    }
  }

  @Override
  public void onCatalog(String server, CatalogChange change) {
    for (ListKind list : ListKind.values()) {
      Map<String, List<String>> names =
          new TreeMap<>(
              Map.of(
                  "added",
                  change.added(list),
                  "changed",
                  change.changed(list),
                  "removed",
                  change.removed(list)));
      String words =
          names.entrySet().stream()
              .filter(kind -> !kind.getValue().isEmpty())
              .map(
                  kind ->
                      kind.getKey() + " " + Table.shorten(String.join(", ", kind.getValue()), 100))
              .collect(Collectors.joining("; "));
      Map<String, Object> fields =
          new LinkedHashMap<>(Map.of("list", list.name().toLowerCase(Locale.ROOT)));
      fields.putAll(names);
      if (!words.isEmpty()) {
        print("catalog", fields.get("list") + ": " + words, fields);
      }
    }
  }

  @Override
  public void onResourceUpdate(String server, ResourceUpdate update) {
    print(
        "update",
        update.uri() + (update.isResync() ? " (resync)" : ""),
        new TreeMap<>(Map.of("uri", update.uri(), "resync", update.isResync())).descendingMap());
  }

  @Override
  public void onSubscriptionEnded(String server, String uri, McpException cause) {
    print(
        "unsubscribed",
        uri + ". " + cause.getMessage(),
        new TreeMap<>(Map.of("uri", uri, "cause", HawserCommand.toJson(cause))).descendingMap());
  }

  private void print(String event, String words, Map<String, ?> fields) {
    Instant now = Instant.now();
    if (wantsJson()) {
      Map<String, Object> line = new LinkedHashMap<>(Map.of("time", now.toString()));
      line.put("event", event);
      line.putAll(fields);
      terminal().printJson(line);
    } else {
      terminal()
          .print(
              String.format(
                  "%tT  %-12s %s",
                  now.atZone(ZoneId.systemDefault()), event, Terminal.oneLine(words)));
    }
    if (terminal().out.checkError()) {
      over.complete(null);
    }
  }
}
