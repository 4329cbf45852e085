package dev.hawser.internal.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.internal.JsonObject;
import java.net.URI;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Masks the secrets of one server's configuration wherever they turn up. Safe for any thread. */
public final class Secrets {
  private static final String MASK = "***";
  private static final Pattern SECRET_NAME =
      Pattern.compile("(?i)auth|cookie|credential|key|pass|pwd|secret|sig|token");

  /** An option on a command line whose name says that its value is a secret. */
  private static final Pattern FLAG =
      Pattern.compile(
          "(?<!\\S)-[\\w-]{0,40}(?:" + SECRET_NAME.pattern() + ")[\\w-]{0,40}[= ](?!-)(\\S++)");

  /** Shorter values are ordinary words and numbers, unless their name says otherwise. */
  private static final int SHORTEST = 8;

  private static final int SHORTEST_IF_NAMED = 4;

  /**
   * Tokens rotate, so only the latest of each kind are kept, beside those of the first
   * configuration.
   */
  private static final int LEARNED_KEPT = 256;

  private final Set<String> configured;
  private final Set<String> ofAttempts = new LinkedHashSet<>();
  private final Set<String> ofRequests = new LinkedHashSet<>();
  private volatile List<String> longestFirst = List.of();

  public Secrets(ServerConfig config) {
    configured = of(config);
    remember(ofAttempts, configured);
  }

  /** Adds the secrets of a configuration that a resolver supplied. */
  public void learn(ServerConfig config) {
    remember(ofAttempts, of(config));
  }

  /** Adds the values of headers from a helper, a hook or a call. */
  public void learn(Map<String, String> headers) {
    if (!headers.isEmpty()) {
      remember(ofRequests, addHeaders(new LinkedHashSet<>(), headers));
    }
  }

  /** Adds the user info and the query of a URL. */
  public void learn(URI url) {
    Set<String> secrets = new LinkedHashSet<>();
    addUrl(secrets, url);
    remember(ofAttempts, secrets);
  }

  private synchronized void remember(Set<String> learned, Set<String> secrets) {
    boolean known = learned.containsAll(secrets);
    learned.removeAll(secrets);
    learned.addAll(secrets);
    if (known) {
      return;
    }
    while (learned.size() > Math.max(LEARNED_KEPT, secrets.size())) {
      learned.remove(learned.iterator().next());
    }
    longestFirst =
        Stream.of(configured, ofAttempts, ofRequests)
            .flatMap(Set::stream)
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  public String mask(String text) {
    String masked = text;
    for (String secret : longestFirst) {
      masked = masked.replace(secret, MASK);
    }
    return masked;
  }

  /** Masks every string in a JSON value. */
  public @Nullable Object maskJson(@Nullable Object value) {
    if (value instanceof String text) {
      return mask(text);
    }
    if (value instanceof List<?> array) {
      return array.stream().map(this::maskJson).toList();
    }
    return value instanceof JsonObject object ? maskObject(object) : value;
  }

  public JsonObject maskObject(JsonObject object) {
    JsonObject.Builder masked = new JsonObject.Builder();
    object.forEach((key, member) -> masked.put(mask(key), maskJson(member)));
    return masked.build();
  }

  /**
   * Returns how much more text must be masked than is shown, so that no cut leaves part of a
   * secret.
   */
  public int margin() {
    List<String> secrets = longestFirst;
    return secrets.isEmpty() ? 0 : secrets.get(0).getBytes(UTF_8).length;
  }

  private static Set<String> of(ServerConfig config) {
    Set<String> secrets = new LinkedHashSet<>();
    config.env().forEach((name, value) -> add(secrets, name, value));
    config.url().ifPresent(url -> addUrl(secrets, url));
    FLAG.matcher(String.join(" ", config.command()))
        .results()
        .forEach(flag -> add(secrets, "", flag.group(1)));
    return addHeaders(secrets, config.headers());
  }

  private static Set<String> addHeaders(Set<String> secrets, Map<String, String> headers) {
    headers.forEach(
        (name, value) -> {
          add(secrets, name, value.strip());
          // A server may echo the token without its scheme.
          add(secrets, name, value.substring(value.indexOf(' ') + 1).strip());
        });
    return secrets;
  }

  private static void addUrl(Set<String> secrets, URI url) {
    String userInfo = Urls.rawUserInfo(url);
    if (userInfo != null) {
      String password = userInfo.substring(userInfo.indexOf(':') + 1);
      add(secrets, "user", Urls.decode(userInfo.split(":", 2)[0]));
      add(secrets, "password", password);
      add(secrets, "password", Urls.decode(password));
      add(secrets, "password", Urls.basicCredentials(userInfo));
    }
    for (String parameter : requireNonNullElse(url.getRawQuery(), "").split("&", -1)) {
      int equals = parameter.indexOf('=');
      String name = parameter.substring(0, Math.max(0, equals));
      add(secrets, name, parameter.substring(equals + 1));
      add(secrets, name, Urls.decode(parameter.substring(equals + 1)));
    }
  }

  private static void add(Set<String> secrets, String name, String value) {
    if (value.length() >= (SECRET_NAME.matcher(name).find() ? SHORTEST_IF_NAMED : SHORTEST)) {
      secrets.add(value);
      // The form in which it would stand inside a JSON string.
      secrets.add(value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n"));
    }
  }
}
