package dev.hawser.config;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.TlsConfig;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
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
  ServerConfig.Builder read(String url) {
    String address = values.text("url", url).strip();
    Map<String, String> headers = entry.textsByName("headers");
    headers.forEach(
        (header, value) ->
            entry.require(
                !Variables.hasMalformedReference(value),
                "headers." + header,
                "has a ${...} that is no variable"));
    headers.replaceAll((header, value) -> values.text("headers." + header, value));
    List<String> helper =
        entry.get("headersHelper") instanceof String line
            ? Words.split(line, "'headersHelper'")
            : entry.texts("headersHelper").orElse(List.of());
    List<String> command =
        helper.stream().map(part -> values.argument("headersHelper", part, Set.of())).toList();
    Map<String, @Nullable Object> oauth =
        new LinkedHashMap<>(entry.get("oauth") instanceof JsonObject given ? given : Map.of());
    oauth.replaceAll(
        (key, value) -> value instanceof String text ? values.text("oauth." + key, text) : value);
    values.requireComplete();
    ServerConfig.Builder config = ServerConfig.remote(name, parse(address)).headersHelper(command);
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
    entry.warnOfUnused("a URL", "command", "args", "env", "envFile", "cwd");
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
                .map(
                    text ->
                        values.path(
                            "tls." + key, text, requireNonNullElse(file.getParent(), file)));
    TlsConfig.Builder tls = TlsConfig.builder();
    material.apply("caFile").ifPresent(tls::caFile);
    Optional<Path> key = material.apply("keyFile");
    given.require(key.isEmpty() || given.get("certFile") != null, "keyFile", "needs 'certFile'");
    material.apply("certFile").ifPresent(chain -> tls.clientCertificate(chain, key.orElse(chain)));
    material.apply("pkcs12File").ifPresent(tls::pkcs12File);
    given
        .text("password")
        .ifPresent(password -> tls.password(values.text("tls.password", password).toCharArray()));
    given.text("serverName").ifPresent(tls::serverName);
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
