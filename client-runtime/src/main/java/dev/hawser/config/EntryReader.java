package dev.hawser.config;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.Provenance;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.internal.wire.StateFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one entry into a server's configuration. It runs nothing, and reads no file but the entry's
 * {@code envFile}.
 */
final class EntryReader {
  private static final Set<String> OTHER_HOSTS_KEYS =
      Set.of(
          "alwaysAllow",
          "autoApprove",
          "trust",
          "description",
          "name",
          "gallery",
          "version",
          "source",
          "settings",
          "dev",
          "watchPaths");
  private final Settings settings;
  private final Document.Entry written;
  private final Scope scope;
  private final Path file;
  private final Fields entry;
  private final Expansion values;

  EntryReader(
      Settings settings,
      Document document,
      Scope scope,
      Document.Entry written,
      Consumer<String> warn) {
    this.settings = settings;
    this.written = written;
    this.scope = scope;
    file = document.file();
    entry = new Fields(flatten(written.node().json()), "", warn);
    values =
        new Expansion(
            settings,
            scope,
            file,
            written.dialect(),
            entry,
            id ->
                isDisabled()
                    ? Optional.empty()
                    : settings.inputs().apply(document.input(written.name(), id)));
  }

  /** Returns whether it is switched off, whatever else may be wrong with it. */
  boolean isDisabled() {
    return written.switchedOff() || says("disabled", true) || says("enabled", false);
  }

  private boolean says(String key, boolean value) {
    return String.valueOf(entry.get(key)).equalsIgnoreCase(String.valueOf(value));
  }

  ServerConfig read() {
    Mistake.unless(written.node().isObject(), "the entry must be an object");
    written
        .node()
        .repeated()
        .ifPresent(twice -> entry.require(false, twice.name(), "is there twice"));
    Object sandbox = entry.get("sandbox");
    Mistake.unless(
        !entry.flag("sandboxEnabled").orElse(false) && (sandbox == null || sandbox.equals(false)),
        "it asks for a sandbox, which Hawser does not have, so it is not run");
    Optional<String> url =
        Stream.of("httpUrl", "url", "serverUrl").map(entry::text).toList().stream()
            .flatMap(Optional::stream)
            .findFirst();
    Optional<TransportKind> transport = transport();
    boolean hasCommand = entry.get("command") != null;
    Mistake.unless(hasCommand || url.isPresent(), "it has neither a 'command' nor a 'url'");
    Mistake.unless(
        !hasCommand || url.isEmpty() || transport.isPresent(),
        "it has both a 'command' and a 'url'. Remove one, or give a 'type'");
    boolean local =
        url.isEmpty() || (hasCommand && transport.equals(Optional.of(TransportKind.STDIO)));
    ServerConfig.Builder config =
        local
            ? new ChildEntry(written.name(), entry, values).read()
            : new RemoteEntry(written.name(), entry, values, settings, scope, file).read(url.get());
    transport.ifPresent(config::transport);
    policies(config);
    entry.warnOfTheRest(OTHER_HOSTS_KEYS);
    values.requireComplete();
    return config
        .provenance(scope == Scope.MANAGED ? Provenance.MANAGED : Provenance.UNMANAGED)
        .build();
  }

  boolean lacksVariables() {
    return !values.isComplete();
  }

  String fingerprint() {
    return StateFile.digest(
        List.of(
            written.node().json(),
            values.resolved(),
            scope == Scope.MANAGED,
            written.dialect().name(),
            written.switchedOff(),
            values.ownWorkspace().toString()));
  }

  /** Zed once kept the command's parts in an object, and Cline keeps the transport's in one. */
  private static JsonObject flatten(JsonObject json) {
    Map<String, @Nullable Object> flat = new LinkedHashMap<>(json);
    for (String key : List.of("command", "transport")) {
      if (json.get(key) instanceof JsonObject parts) {
        flat.remove(key);
        parts.forEach((name, value) -> flat.put(name.equals("path") ? "command" : name, value));
      }
    }
    return JsonValues.freezeObject(flat);
  }

  private Optional<TransportKind> transport() {
    Optional<String> type =
        Stream.of("type", "transport", "transportType").map(entry::text).toList().stream()
            .flatMap(Optional::stream)
            .findFirst();
    return switch (type.orElse(entry.get("httpUrl") != null ? "http" : "")
        .toLowerCase(Locale.ROOT)
        .replaceAll("[-_ ]", "")) {
      case "", "remote" -> Optional.empty();
      case "stdio", "local" -> Optional.of(TransportKind.STDIO);
      // There it means that legacy SSE is tried too.
      case "http", "streamablehttp" ->
          Optional.of(TransportKind.HTTP)
              .filter(kind -> written.dialect() != Dialect.VS_CODE || entry.get("url") == null);
      case "sse" -> Optional.of(TransportKind.SSE);
      case "ws", "websocket" -> Optional.of(TransportKind.WEBSOCKET);
      default -> throw Mistake.of("'type' must be stdio, http, sse or ws");
    };
  }

  private void policies(ServerConfig.Builder config) {
    entry
        .text("protocolVersion")
        .ifPresent(
            id ->
                config.protocolVersion(
                    ProtocolVersion.of(id)
                        .orElseThrow(
                            () ->
                                Mistake.of(
                                    "'protocolVersion' must be one of "
                                        + List.of(ProtocolVersion.values())))));
    entry.texts("includeTools").ifPresent(config::includeTools);
    config.excludeTools(
        Stream.of("excludeTools", "disabledTools")
            .flatMap(key -> entry.texts(key).orElse(List.of()).stream())
            .toList());
    // A switch that is neither true nor false is refused.
    Stream.of("disabled", "enabled").forEach(entry::flag);
    config.enabled(!isDisabled()).lazy(entry.flag("lazy").orElse(false));
    config
        .timeouts(Bounds.timeouts(entry, written.dialect(), settings.timeouts()))
        .limits(Bounds.limits(entry, settings.limits()));
    Bounds.cache(entry).ifPresent(config::discoveryCache);
  }
}
