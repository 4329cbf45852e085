package dev.hawser.conformance.internal.checks;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.Json;
import dev.hawser.api.Credentials;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.conformance.internal.Conversation;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Sent;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How a protected server turns a stranger away, and says where to sign in. */
final class AuthChecks {
  private static final String WELL_KNOWN = "/.well-known/";

  private AuthChecks() {}

  @Rule(
      id = "auth.challenge",
      level = Level.SHOULD,
      revisions = Span.SINCE_JUNE_2025,
      over = {TransportKind.HTTP, TransportKind.SSE},
      needsNoSession = true,
      section = "basic/authorization#error-handling",
      expects =
          "A request without credentials is refused with status 401 and a WWW-Authenticate header.",
      mend =
          "Answer with 401 and WWW-Authenticate: Bearer. Clients start a sign-in on nothing else.")
  static void authChallenge(Probe probe) {
    Sent refusal = refusal(probe);
    refusal.expectStatus(401);
    refusal.expect(
        !refusal.header("www-authenticate").isEmpty(), "the response has no WWW-Authenticate");
  }

  @Rule(
      id = "auth.invalid-token",
      revisions = Span.SINCE_JUNE_2025,
      over = {TransportKind.HTTP, TransportKind.SSE},
      needsNoSession = true,
      section = "basic/authorization#token-handling",
      expects =
          "A server with a Bearer challenge or resource metadata answers a token that is not valid with status 401.",
      mend = "Check every token, and answer a bad one with 401.")
  static void authInvalidToken(Probe probe) {
    // Authorization is optional, so its rules bind only a server that shows it has adopted them.
    Verdict.skipUnless(
        refusal(probe).header("www-authenticate").matches("(?is)(.*[ ,])?bearer\\b.*")
            || !Samples.ifAny(() -> List.of(metadata(probe, false))).isEmpty(),
        "it shows no sign of OAuth");
    knock(probe, Map.of("Authorization", "Bearer " + Samples.UNKNOWN)).expectStatus(401);
  }

  @Rule(
      id = "auth.resource-metadata",
      level = Level.SHOULD,
      revisions = Span.SINCE_JUNE_2025,
      over = {TransportKind.HTTP, TransportKind.SSE},
      needsNoSession = true,
      section =
          "basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements",
      expects =
          "A protected server publishes resource metadata, either at the URL in its challenge or at the well-known URL.",
      mend =
          "Publish the metadata of RFC 9728. Without it, only a client that is given a token can connect.")
  static void authResourceMetadata(Probe probe) {
    metadata(probe, true);
  }

  @Rule(
      id = "auth.resource",
      revisions = Span.SINCE_JUNE_2025,
      over = {TransportKind.HTTP, TransportKind.SSE},
      needsNoSession = true,
      section = "basic/authorization/authorization-server-discovery#authorization-server-location",
      expects =
          "The resource metadata names this server as its resource, and lists at least one authorization server.",
      mend = "Set resource to the server's own URL, and list its issuer in authorization_servers.")
  static void authResource(Probe probe) {
    Shape metadata = metadata(probe, false);
    String resource =
        metadata
            .text("resource")
            .toLowerCase(Locale.ROOT)
            .replaceFirst("[?#].*", "")
            .replaceFirst(":(443|80)(/|$)", "$2")
            .replaceFirst("/?$", "/");
    metadata.expect(
        (origin(url(probe)) + url(probe).getRawPath() + "/")
            .toLowerCase(Locale.ROOT)
            .replaceFirst(":(443|80)/", "/")
            .startsWith(resource),
        "resource",
        "is not this server");
    metadata.expect(
        !metadata.json().elements("authorization_servers", String.class).isEmpty(),
        "authorization_servers",
        "lists none");
  }

  @Rule(
      id = "auth.issuer-metadata",
      revisions = Span.SINCE_JUNE_2025,
      over = {TransportKind.HTTP, TransportKind.SSE},
      needsNoSession = true,
      section =
          "basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery",
      expects =
          "The authorization server's metadata has a token endpoint, and names that authorization server as its issuer.",
      mend =
          "Publish the metadata of RFC 8414 or OpenID Connect, and list the issuer exactly as that names it.")
  static void authIssuerMetadata(Probe probe) {
    Shape metadata = issuerMetadata(probe, true).needs(String.class, "token_endpoint");
    metadata.expect(
        metadata.text("issuer").equals(issuer(probe)), "issuer", "is not " + issuer(probe));
  }

  @Rule(
      id = "auth.pkce",
      revisions = Span.SINCE_NOVEMBER_2025,
      over = {TransportKind.HTTP, TransportKind.SSE},
      needsNoSession = true,
      section = "basic/authorization/security-considerations#authorization-code-protection",
      expects = "The authorization server lists S256 in code_challenge_methods_supported.",
      mend = "Support PKCE and say so: clients refuse to sign in otherwise.")
  static void authPkce(Probe probe) {
    Shape metadata = issuerMetadata(probe, false);
    Verdict.skipUnless(
        metadata.has("authorization_endpoint"), "its authorization server has no sign-in");
    metadata.expect(
        metadata.json().elements("code_challenge_methods_supported", String.class).contains("S256"),
        "code_challenge_methods_supported",
        "lacks S256");
  }

  private static Sent refusal(Probe probe) {
    Sent sent = probe.once("a request without credentials", true, () -> knock(probe, Map.of()));
    Verdict.skipUnless(
        sent.status() == 401 || sent.status() == 403, "it does not ask for credentials");
    return sent;
  }

  /**
   * Sends the first request with the configuration's TLS and proxy, and none of its credentials.
   */
  private static Sent knock(Probe probe, Map<String, String> headers) {
    ServerConfig given = probe.plan.target();
    String query = url(probe).getRawQuery();
    ServerConfig.Builder stranger =
        ServerConfig.remote(
                given.name(),
                URI.create(
                    origin(url(probe))
                        + url(probe).getRawPath()
                        + (query == null ? "" : "?" + query)))
            .provenance(given.provenance())
            .systemProxy(given.usesSystemProxy())
            .timeouts(given.timeouts());
    given.tls().ifPresent(stranger::tls);
    given.proxy().ifPresent(stranger::proxy);
    Conversation conversation = probe.bare(stranger.build());
    return probe.transport == TransportKind.SSE
        ? conversation.taken(conversation.line.request("GET", headers).asProvocation())
        : conversation.greetWith(headers);
  }

  private static Shape metadata(Probe probe, boolean isOwnCheck) {
    Matcher pointer =
        Pattern.compile("(?i)resource_metadata\\s*=\\s*\"?([^\",\\s]+)")
            .matcher(refusal(probe).header("www-authenticate"));
    String wellKnown = origin(url(probe)) + WELL_KNOWN + "oauth-protected-resource";
    return probe.once(
        "finding its resource metadata",
        isOwnCheck,
        () ->
            first(
                probe,
                pointer.find()
                    ? List.of(pointer.group(1))
                    : List.of(wellKnown + path(url(probe)), wellKnown)));
  }

  private static String issuer(Probe probe) {
    return Verdict.some(
            metadata(probe, false).json().elements("authorization_servers", String.class).stream(),
            "it names no authorization server")
        .get(0);
  }

  private static Shape issuerMetadata(Probe probe, boolean isOwnCheck) {
    String issuer = issuer(probe);
    return probe.once(
        "finding its issuer's metadata",
        isOwnCheck,
        () -> {
          URI url = parse(issuer);
          return first(
              probe,
              List.of(
                  origin(url) + WELL_KNOWN + "oauth-authorization-server" + path(url),
                  origin(url) + WELL_KNOWN + "openid-configuration" + path(url),
                  origin(url) + path(url) + WELL_KNOWN + "openid-configuration"));
        });
  }

  private static Shape first(Probe probe, List<String> urls) {
    List<String> answers = new ArrayList<>();
    for (String url : new LinkedHashSet<>(urls)) {
      Credentials.Response response = probe.access.fetch(probe.plan.target(), parse(url));
      Verdict.skipUnless(response.status() / 100 != 3, "its metadata is behind a redirect");
      Verdict.skipUnless(response.status() != 429, "it limits the rate of requests");
      try {
        if (response.status() == 200) {
          return new Shape(
              (condition, complaint) -> {
                if (!condition) {
                  throw Verdict.failed(complaint, "GET " + url, response.body());
                }
              },
              "metadata",
              JsonValues.freezeObject(Json.parseObject(response.body())));
        }
      } catch (IllegalArgumentException notJson) {
        // Reported with the other answers, if no URL has the document.
      }
      answers.add(
          "HTTP " + response.status() + (response.status() == 200 ? ", and no JSON object" : ""));
    }
    throw Verdict.failed(
        "no metadata was found",
        urls.stream().distinct().map(url -> "GET " + url).collect(Collectors.joining("\n")),
        String.join("\n", answers));
  }

  private static URI parse(String text) {
    try {
      return new URI(text);
    } catch (URISyntaxException e) {
      throw Verdict.failed("it names something that is no URL", "", text);
    }
  }

  private static URI url(Probe probe) {
    return probe.plan.target().url().orElseThrow();
  }

  private static String origin(URI url) {
    return url.getScheme() + "://" + String.valueOf(url.getRawAuthority()).replaceFirst(".*@", "");
  }

  private static String path(URI url) {
    return requireNonNullElse(url.getRawPath(), "").replaceFirst("/$", "");
  }
}
