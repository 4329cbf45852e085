package dev.hawser.config;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.UserFolders;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.Provenance;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TlsConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.internal.wire.StateFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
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
  private static final Pattern PLACEHOLDER =
      Pattern.compile("<[A-Za-z][\\w -]*>|(?i:\\byour[_-][\\w-]*(key|token|secret|password|here))");

  private final Settings settings;
  private final Document.Entry written;
  private final Scope scope;
  private final Path file;
  private final Optional<Path> ownWorkspace;
  private final Fields entry;
  private final Variables variables;

  /**
   * Everything that was expanded or read, so that a reload can tell whether the server has changed.
   */
  private final List<String> resolved = new ArrayList<>();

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
    Path folder = requireNonNullElse(file.getParent(), file);
    ownWorkspace =
        scope == Scope.PROJECT || scope == Scope.LOCAL
            ? Optional.of(settings.project())
            : Optional.ofNullable(folder.getParent())
                .filter(
                    parent ->
                        String.valueOf(folder.getFileName())
                                .matches("\\.(vscode|cursor|roo|gemini|zed)")
                            && !parent.equals(UserFolders.home(settings.environment())));
    entry = new Fields(flatten(written.node().json()), "", warn);
    variables =
        new Variables(
            settings.environment(),
            id -> settings.inputs().apply(written.name(), id),
            workspace(),
            written.dialect());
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
    ServerConfig.Builder config = local ? child() : remote(url.get());
    transport.ifPresent(config::transport);
    policies(config);
    entry.warnOfTheRest(OTHER_HOSTS_KEYS);
    requireVariables();
    return config
        .provenance(scope == Scope.MANAGED ? Provenance.MANAGED : Provenance.UNMANAGED)
        .build();
  }

  boolean lacksVariables() {
    return !variables.missing.isEmpty();
  }

  String fingerprint() {
    return StateFile.digest(
        List.of(
            written.node().json(),
            resolved,
            scope == Scope.MANAGED,
            written.dialect().name(),
            written.switchedOff(),
            ownWorkspace.toString()));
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

  private ServerConfig.Builder child() {
    Map<String, String> env = new LinkedHashMap<>();
    entry
        .text("envFile")
        .map(text -> path("envFile", text, workspace()))
        .filter(found -> variables.missing.isEmpty())
        .ifPresent(
            envFile ->
                env.putAll(
                    Words.assignments(
                        SavedText.read(envFile)
                            .orElseThrow(
                                () -> Mistake.of("its 'envFile' does not exist: " + envFile))
                            .text())));
    resolved.add(env.toString());
    entry.textsByName("env").forEach((name, value) -> env.put(name, expand("env." + name, value)));
    List<String> line = new ArrayList<>();
    entry
        .texts("command")
        .orElseThrow()
        .forEach(
            part ->
                line.add(
                    note(
                        "command",
                        variables.expandPath(part, line.isEmpty() ? Set.of() : env.keySet()))));
    entry.require(
        !(entry.get("args") instanceof String text) || !text.strip().contains(" "),
        "args",
        "must be an array, with each argument as an element");
    entry
        .texts("args")
        .orElse(List.of())
        .forEach(argument -> line.add(note("args", variables.expandPath(argument, env.keySet()))));
    ServerConfig.Builder config = ServerConfig.stdio(written.name(), line);
    env.forEach(config::env);
    entry
        .text("cwd")
        .map(text -> path("cwd", text, workspace()))
        .or(() -> ownWorkspace)
        .ifPresent(config::directory);
    entry.require(entry.get("tls") == null, "tls", "needs a 'url'");
    unused("a command", "url", "headers", "headersHelper", "oauth");
    return config;
  }

  private ServerConfig.Builder remote(String url) {
    String address = expand("url", url).strip();
    Map<String, String> headers = entry.textsByName("headers");
    headers.forEach(
        (name, value) ->
            entry.require(
                !Variables.hasMalformedReference(value),
                "headers." + name,
                "has a ${...} that is no variable"));
    headers.replaceAll((name, value) -> expand("headers." + name, value));
    List<String> helper =
        entry.get("headersHelper") instanceof String line
            ? Words.split(line, "'headersHelper'")
            : entry.texts("headersHelper").orElse(List.of());
    List<String> command =
        helper.stream()
            .map(part -> note("headersHelper", variables.expandPath(part, Set.of())))
            .toList();
    Map<String, @Nullable Object> oauth =
        new LinkedHashMap<>(entry.get("oauth") instanceof JsonObject given ? given : Map.of());
    oauth.replaceAll(
        (key, value) -> value instanceof String text ? expand("oauth." + key, text) : value);
    requireVariables();
    ServerConfig.Builder config =
        ServerConfig.remote(written.name(), parse(address)).headersHelper(command);
    headers.forEach(config::header);
    tls().ifPresent(config::tls);
    boolean hasOwnCredentials =
        !command.isEmpty()
            || headers.keySet().stream().anyMatch("Authorization"::equalsIgnoreCase)
            || parse(address).getRawUserInfo() != null;
    boolean wantsOAuth =
        !Boolean.FALSE.equals(entry.get("oauth"))
            && !Boolean.FALSE.equals(oauth.get("enabled"))
            && (!hasOwnCredentials || entry.get("oauth") != null);
    if (wantsOAuth && settings.oauth() != null) {
      config.credentials(settings.oauth().apply(JsonValues.freezeObject(oauth)));
    } else if (wantsOAuth && entry.get("oauth") != null) {
      entry.warn("oauth", "is ignored, since this program has not set OAuth up");
    }
    unused("a URL", "command", "args", "env", "envFile", "cwd");
    return config;
  }

  private Optional<TlsConfig> tls() {
    if (entry.get("tls") == null) {
      return Optional.empty();
    }
    entry.require(scope == Scope.MANAGED, "tls", "is accepted only in the managed configuration");
    Fields given = entry.object("tls");
    Function<String, Optional<Path>> material =
        key ->
            given
                .text(key)
                .map(text -> path("tls." + key, text, requireNonNullElse(file.getParent(), file)));
    TlsConfig.Builder tls = TlsConfig.builder();
    material.apply("caFile").ifPresent(tls::caFile);
    Optional<Path> key = material.apply("keyFile");
    given.require(key.isEmpty() || given.get("certFile") != null, "keyFile", "needs 'certFile'");
    material.apply("certFile").ifPresent(chain -> tls.clientCertificate(chain, key.orElse(chain)));
    material.apply("pkcs12File").ifPresent(tls::pkcs12File);
    given
        .text("password")
        .ifPresent(password -> tls.password(expand("tls.password", password).toCharArray()));
    given.text("serverName").ifPresent(tls::serverName);
    given.flag("allowReadableKey").ifPresent(tls::allowReadableKey);
    given.warnOfTheRest(Set.of());
    return Optional.of(tls.build());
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
    boolean disabled = entry.flag("disabled").orElse(false);
    config
        .enabled(entry.flag("enabled").orElse(true) && !disabled && !written.switchedOff())
        .lazy(entry.flag("lazy").orElse(false));
    config
        .timeouts(Bounds.timeouts(entry, written.dialect(), settings.timeouts()))
        .limits(Bounds.limits(entry, settings.limits()));
    Bounds.cache(entry).ifPresent(config::discoveryCache);
  }

  private void unused(String kind, String... keys) {
    for (String key : keys) {
      Object value = entry.get(key);
      if (value != null && !value.equals(Map.of()) && !value.equals(List.of())) {
        entry.warn(key, "is ignored for a server at " + kind);
      }
    }
  }

  private void requireVariables() {
    Mistake.unless(
        variables.missing.isEmpty(),
        "these variables are not set: " + String.join(", ", variables.missing));
  }

  private String expand(String key, String text) {
    return note(key, variables.expand(text));
  }

  private String note(String key, String value) {
    if (PLACEHOLDER.matcher(value).find()) {
      entry.warn(key, "looks like a placeholder that was never filled in");
    }
    resolved.add(value);
    return value;
  }

  private Path path(String key, String text, Path base) {
    try {
      return base.resolve(note(key, variables.expandPath(text, Set.of()))).normalize();
    } catch (InvalidPathException e) {
      throw Mistake.of("'" + key + "' is not a path");
    }
  }

  private Path workspace() {
    return ownWorkspace.orElse(settings.project());
  }

  private static URI parse(String url) {
    try {
      return new URI(url);
    } catch (URISyntaxException e) {
      throw Mistake.of(
          "'url' is not a URL: " + e.getReason() + " at character " + (e.getIndex() + 1));
    }
  }
}
