package dev.hawser.config;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.TlsConfig;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keys of an entry that has a URL. */
record RemoteEntry(
    String name, Fields entry, Expansion values, Settings settings, Scope scope, Path file) {
  private static final List<String> OAUTH_KEYS =
      List.of(
          "clientId",
          "clientSecret",
          "issuer",
          "scopes",
          "scope",
          "metadataDocument",
          "clientCredentials",
          "callbackPort",
          "redirectUri",
          "assumePkce",
          "resource",
          "authorizationParameters",
          "stepUp",
          "dpop",
          "workloadTokenFile",
          "enabled");

  ServerConfig.Builder read(String url) {
    String address = values.text("url", url).strip();
    Map<String, String> headers = entry.textsByName("headers");
    headers.forEach(
        (header, value) ->
            entry.require(
                !Variables.hasMalformedReference(value),
                "headers." + header,
                "has a ${...} that is no variable"));
    // A header that is only an optional variable is left out with it.
    headers
        .entrySet()
        .removeIf(
            header ->
                header.getValue().matches("\\$\\{[\\w:]+:-}")
                    && values.text("headers." + header.getKey(), header.getValue()).isBlank());
    headers.replaceAll((header, value) -> values.text("headers." + header, value));
    List<String> command = helper();
    Map<String, @Nullable Object> oauth =
        new LinkedHashMap<>(entry.get("oauth") instanceof JsonObject given ? given : Map.of());
    oauth.replaceAll((key, value) -> expand("oauth." + key, value));
    values.requireComplete();
    ServerConfig.Builder config = ServerConfig.remote(name, parse(address)).headersHelper(command);
    headers.forEach(config::header);
    tls().ifPresent(config::tls);
    boolean hasOwnCredentials =
        !command.isEmpty()
            || headers.keySet().stream().anyMatch("Authorization"::equalsIgnoreCase)
            || parse(address).getRawUserInfo() != null;
    boolean wantsOAuth =
        !"false".equals(String.valueOf(entry.get("oauth")))
            && !"false".equals(String.valueOf(oauth.get("enabled")))
            && (!hasOwnCredentials || entry.get("oauth") != null);
    if (wantsOAuth && settings.oauth() != null) {
      config.credentials(settings.oauth().apply(JsonValues.freezeObject(oauth)));
    } else if (wantsOAuth && entry.get("oauth") != null) {
      entry.warn("oauth", "is ignored, since this program has not set OAuth up");
    }
    if (entry.get("oauth") instanceof JsonObject) {
      Fields given = entry.object("oauth");
      OAUTH_KEYS.forEach(given::get);
      given.warnOfTheRest(Set.of());
    }
    entry.warnOfUnused("a URL", "command", "args", "env", "envFile", "cwd");
    return config;
  }

  private @Nullable Object expand(String key, @Nullable Object value) {
    if (value instanceof JsonObject members) {
      JsonObject.Builder copy = new JsonObject.Builder();
      members.forEach((member, inner) -> copy.put(member, expand(key + "." + member, inner)));
      return copy.build();
    }
    if (value instanceof List<?> items) {
      return items.stream().map(item -> expand(key, item)).toList();
    }
    return value instanceof String text ? values.text(key, text) : value;
  }

  private List<String> helper() {
    List<String> words =
        entry.get("headersHelper") instanceof String line
            ? Words.split(line, "'headersHelper'")
            : entry.texts("headersHelper").orElse(List.of());
    List<String> command = new ArrayList<>();
    for (String word : words) {
      boolean inWorkspace =
          command.isEmpty() && values.ownWorkspace().isPresent() && word.matches("[\\w.-]+/.*");
      command.add(
          inWorkspace
              ? values.path("headersHelper", word, values.workspace()).toString()
              : values.argument("headersHelper", word, Set.of()));
    }
    return command;
  }

  private Optional<TlsConfig> tls() {
    if (entry.get("tls") == null) {
      return Optional.empty();
    }
    entry.require(scope == Scope.MANAGED, "tls", "is accepted only in the managed configuration");
    Fields given = entry.object("tls");
    Function<String, Optional<Path>> material =
        key ->
            given.text(key).map(text -> values.path("tls." + key, text, Expansion.folderOf(file)));
    TlsConfig.Builder tls = TlsConfig.builder();
    material.apply("caFile").ifPresent(tls::caFile);
    Optional<Path> key = material.apply("keyFile");
    given.require(key.isEmpty() || given.get("certFile") != null, "keyFile", "needs 'certFile'");
    material.apply("certFile").ifPresent(chain -> tls.clientCertificate(chain, key.orElse(chain)));
    material.apply("pkcs12File").ifPresent(tls::pkcs12File);
    given
        .text("password")
        .ifPresent(password -> tls.password(values.text("tls.password", password).toCharArray()));
    given.text("serverName").ifPresent(text -> tls.serverName(values.text("tls.serverName", text)));
    given.flag("allowReadableKey").ifPresent(tls::allowReadableKey);
    given.warnOfTheRest(Set.of());
    return Optional.of(tls.build());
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
