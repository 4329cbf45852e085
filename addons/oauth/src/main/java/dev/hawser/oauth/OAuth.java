package dev.hawser.oauth;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hawser.api.Credentials;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import java.net.URI;
import java.security.PrivateKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets, keeps and renews the tokens of servers that ask for OAuth. One instance may serve any
 * number of servers, users and clients.
 *
 * <pre>{@code
 * OAuth oauth = OAuth.builder().signIn(SignIn.inBrowser()).store(TokenStore.file(path)).build();
 * client.connect(ServerConfig.remote("docs", url).credentials(oauth).build());
 * }</pre>
 *
 * <p>A failure that needs the user or the host is {@code UNAUTHORIZED}. One that may pass is {@code
 * CONNECT_FAILED}, and clears nothing.
 */
public final class OAuth implements Credentials {
  private final Settings settings;
  private final Keepers keepers;
  private final WebSignIns web;

  private OAuth(Builder builder) {
    settings =
        new Settings(
            builder.store,
            builder.signIn,
            builder.clientName,
            builder.clientId,
            builder.clientSecret,
            builder.assertions,
            builder.metadataDocument,
            builder.issuer,
            builder.scopes,
            builder.clientCredentials,
            builder.assertionAudience,
            builder.signInFirst,
            builder.device,
            builder.redirectUri,
            builder.assumePkce,
            builder.sendsResource,
            builder.authorizationParameters,
            builder.stepUp,
            builder.dpop,
            builder.sharedByUrl,
            builder.workloadTokens,
            builder.identityProvider);
    Vault vault = new Vault(settings.store());
    keepers = new Keepers(settings, vault);
    web = new WebSignIns(settings, vault);
  }

  /** Starts with tokens in memory, and no way to sign in. */
  public static Builder builder() {
    return new Builder();
  }

  /** Starts a copy of these settings. The copy uses the same token store. */
  public Builder toBuilder() {
    Builder copy = new Builder();
    copy.store = settings.store();
    copy.signIn = settings.signIn();
    copy.clientName = settings.clientName();
    copy.clientId = settings.clientId();
    copy.clientSecret = settings.clientSecret();
    copy.assertions = settings.assertions();
    copy.metadataDocument = settings.metadataDocument();
    copy.issuer = settings.issuer();
    copy.scopes = settings.scopes();
    copy.clientCredentials = settings.clientCredentials();
    copy.assertionAudience = settings.assertionAudience();
    copy.signInFirst = settings.signInFirst();
    copy.device = settings.device();
    copy.redirectUri = settings.redirectUri();
    copy.assumePkce = settings.assumePkce();
    copy.sendsResource = settings.sendsResource();
    copy.authorizationParameters = settings.authorizationParameters();
    copy.stepUp = settings.stepUp();
    copy.dpop = settings.dpop();
    copy.sharedByUrl = settings.sharedByUrl();
    copy.workloadTokens = settings.workloadTokens();
    copy.identityProvider = settings.identityProvider();
    return copy;
  }

  /**
   * Returns whether the store holds a token without a user for this URL, under any name. It blocks.
   */
  public boolean isSignedIn(URI server) {
    Accounts accounts = keepers.accounts(null, "", server);
    return atUrl(accounts, server).stream()
        .anyMatch(account -> account.tokens() != null && accounts.isOfOurClient(account));
  }

  /** Returns whether the store holds a token for this connection's server and user. It blocks. */
  public boolean isSignedIn(McpConnection connection) {
    return keepers.of(connection.credentialsRequest()).isSignedIn();
  }

  /**
   * Removes the tokens without a user for this URL, under any name. They are not revoked. It
   * blocks.
   *
   * @return whether there were any
   */
  public boolean signOut(URI server) {
    Accounts accounts = keepers.accounts(null, "", server);
    return !keepers.remove(accounts, atUrl(accounts, server), false).isEmpty();
  }

  /**
   * Removes the tokens that a connection uses, and revokes them if their issuer can. It blocks.
   *
   * @return whether there were any
   * @throws McpException if they could not be revoked. They have been removed all the same
   */
  public boolean signOut(McpConnection connection) {
    Request request = connection.credentialsRequest();
    Accounts accounts = keepers.of(request).accounts;
    List<Account> all = accounts.ofServer();
    List<Account> own = all.stream().filter(account -> !account.isForAnyEntry()).toList();
    List<Account> removed =
        keepers.remove(
            accounts, own.isEmpty() ? all : own, !own.isEmpty() && own.size() < all.size());
    new Revocation(new Exchanges(settings, request), accounts.server()).revokeAll(removed);
    return removed.stream().anyMatch(account -> account.tokens() != null);
  }

  /**
   * Begins a sign-in for a web service, which sends the connection's user to the page. It must be
   * {@linkplain #finishSignIn finished} within 15 minutes, by any process that has the same store.
   * It blocks.
   *
   * @throws McpException {@code INVALID_CONFIG} without a {@linkplain Builder#redirectUri redirect
   *     URI}
   */
  public SignInPage beginSignIn(McpConnection connection) {
    Request request = connection.credentialsRequest();
    return web.begin(keepers.of(request), request);
  }

  /**
   * Finishes a sign-in, from the route of the redirect URI. It blocks.
   *
   * @param user as the host's own session names them; null for a shared server
   * @param callback the URL of the request, of which only the query counts
   * @return the user's connection, whose next call has the token
   * @throws McpException {@code UNAUTHORIZED} if the callback is forged, replayed, expired, another
   *     user's or a refusal
   */
  public McpConnection finishSignIn(McpClient client, @Nullable String user, URI callback) {
    PendingSignIn pending = web.claim(user, callback);
    McpConnection connection =
        (user == null ? client : client.forUser(user))
            .connection(pending.server())
            .orElseThrow(() -> Failures.refused("The server of this sign-in has been removed"));
    Request request = connection.credentialsRequest();
    Keeper keeper = keepers.of(request);
    if (!keeper.accounts.owner().equals(pending.account().owner())
        || !pending.account().servers().contains(keeper.accounts.server())) {
      throw Failures.refused("The server of this sign-in has been changed. Begin another");
    }
    keeper.hold(
        keeper.accounts.save(
            pending.finish(new Exchanges(settings, request), keeper.accounts, callback)));
    if (user == null && connection.phase() == Phase.FAILED) {
      connection.reconnect();
    }
    return connection;
  }

  private static List<Account> atUrl(Accounts accounts, URI url) {
    return accounts.ofUser().stream()
        .filter(
            account ->
                account.servers().contains(accounts.server())
                    && (account.owner() == null
                        || account.owner().url().equals(Owner.digestOf(url))))
        .toList();
  }

  @Override
  public CompletionStage<Map<String, String>> headers(Request request) {
    return keepers.of(request).headers(request);
  }

  @Override
  public CompletionStage<Boolean> onChallenge(Challenge challenge) {
    return keepers.of(challenge).renew(challenge);
  }

  /** Enough for a token from the store, its refresh, a sign-in, a step-up and a DPoP nonce. */
  @Override
  public int maxChallenges() {
    return 5;
  }

  @Override
  public Set<String> extensions() {
    return Stream.ofNullable(settings.grant().extension).collect(Collectors.toSet());
  }

  /**
   * Collects the settings. With no client id, the client uses its metadata document where that is
   * supported, and otherwise registers itself.
   */
  public static final class Builder {
    private TokenStore store = TokenStore.inMemory();
    private @Nullable SignIn signIn;
    private String clientName = "Hawser";
    private @Nullable String clientId;
    private @Nullable String clientSecret;
    private @Nullable ClientAssertions assertions;
    private @Nullable URI metadataDocument;
    private @Nullable String issuer;
    private List<String> scopes = List.of();
    private boolean clientCredentials;
    private @Nullable String assertionAudience;
    private boolean signInFirst;
    private @Nullable Consumer<DeviceCode> device;
    private @Nullable URI redirectUri;
    private boolean assumePkce;
    private boolean sendsResource = true;
    private Map<String, String> authorizationParameters = Map.of();
    private boolean stepUp = true;
    private boolean dpop;
    private boolean sharedByUrl;
    private @Nullable TokenSource workloadTokens;
    private @Nullable IdentityProvider identityProvider;

    private Builder() {}

    /** Sets where tokens are kept; in memory by default. */
    public Builder store(TokenStore value) {
      store = requireNonNull(value, "value");
      return this;
    }

    /**
     * Sets how the user signs in. Without it, only the tokens in the store are used and refreshed.
     */
    public Builder signIn(SignIn value) {
      signIn = value;
      return this;
    }

    /** Sets the name under which the client registers itself, which the user sees. */
    public Builder clientName(String value) {
      clientName = requireNonNull(value, "value");
      return this;
    }

    /**
     * Uses a client that was registered beforehand. It stays bound to the first issuer that gives
     * it a token.
     */
    public Builder clientId(String value) {
      clientId = value;
      return this;
    }

    /** Sets the secret of that client. It is never stored. Set the {@link #issuer} too. */
    public Builder clientSecret(String value) {
      clientSecret = value;
      return this;
    }

    /**
     * Authenticates the client by {@code private_key_jwt}.
     *
     * @param algorithm an RSA or ECDSA algorithm of JWS, such as {@code RS256} or {@code ES256}
     * @param keyId the {@code kid}, if the issuer needs one
     */
    public Builder privateKey(PrivateKey key, String algorithm, @Nullable String keyId) {
      assertions = new ClientAssertions(key, algorithm, keyId);
      return this;
    }

    /**
     * Sets the {@code aud} of {@code private_key_jwt}, for an issuer that wants its token endpoint
     * there. It is the issuer by default.
     */
    public Builder assertionAudience(String value) {
      assertionAudience = value;
      return this;
    }

    /**
     * With {@code true}, the user signs in before the first request to each server that has OAuth,
     * even if it does not ask or a token is stored.
     */
    public Builder signInFirst(boolean value) {
      signInFirst = value;
      return this;
    }

    /** Sets the https URL at which the host publishes its client ID metadata document. */
    public Builder metadataDocument(URI value) {
      metadataDocument = value;
      return this;
    }

    /**
     * Accepts this authorization server alone. Set it with a secret, or the MCP server decides who
     * is sent that secret first. It may then be at a private address, and its metadata may name
     * another issuer.
     */
    public Builder issuer(String value) {
      issuer = value;
      return this;
    }

    /** Asks for these scopes at first, in place of those that the server names. */
    public Builder scopes(List<String> value) {
      scopes = List.copyOf(value);
      return this;
    }

    /**
     * With {@code true}, the client acts for itself by the client credentials grant, and nobody
     * signs in.
     */
    public Builder clientCredentials(boolean value) {
      clientCredentials = value;
      return this;
    }

    /**
     * Signs in by the device grant where the issuer has it, and otherwise as {@link #signIn} says.
     */
    public Builder deviceSignIn(Consumer<DeviceCode> show) {
      device = show;
      return this;
    }

    /** Sets the redirect URI that the client is registered with, or a web service's own route. */
    public Builder redirectUri(URI value) {
      require(
          value.isAbsolute() && value.getRawFragment() == null,
          "a redirect URI must be absolute, with no fragment");
      redirectUri = value;
      return this;
    }

    /** With {@code true}, an issuer that lists no PKCE methods is taken to support {@code S256}. */
    public Builder assumePkce(boolean value) {
      assumePkce = value;
      return this;
    }

    /**
     * With {@code false}, leaves out {@code resource}. The token may then be good at other servers
     * too.
     */
    public Builder resourceParameter(boolean value) {
      sendsResource = value;
      return this;
    }

    /** Adds a parameter to each sign-in, such as {@code access_type=offline}. */
    public Builder authorizationParameter(String name, String value) {
      require(
          !PendingSignIn.PARAMETERS.contains(name),
          "the client sets the parameter '" + name + "' itself");
      Map<String, String> all = new HashMap<>(authorizationParameters);
      all.put(name, value);
      authorizationParameters = Map.copyOf(all);
      return this;
    }

    /** With {@code false}, a request that needs more scopes fails, and they are never asked for. */
    public Builder stepUp(boolean value) {
      stepUp = value;
      return this;
    }

    /**
     * With {@code true}, asks for DPoP tokens even if the server does not say that it takes them.
     */
    public Builder dpop(boolean value) {
      dpop = value;
      return this;
    }

    /**
     * With {@code true}, new tokens belong to no server name, so any server at their URL that has
     * none uses them.
     */
    public Builder sharedByUrl(boolean value) {
      sharedByUrl = value;
      return this;
    }

    /**
     * Gets tokens for a workload's own JWT, and nobody signs in. Set the {@link #issuer} too, or
     * the server chooses who is sent that JWT.
     */
    public Builder workloadIdentity(TokenSource value) {
      workloadTokens = value;
      return this;
    }

    /**
     * Gets each user's tokens through the company's identity provider, with no sign-in of their
     * own.
     */
    public Builder enterprise(IdentityProvider value) {
      identityProvider = value;
      return this;
    }

    /** Takes the {@code oauth} object of a configuration entry. The manual lists its keys. */
    public Builder settings(Map<String, ?> entry) {
      JsonNode given = Documents.MAPPER.valueToTree(entry);
      EntrySettings.apply(given, this);
      return scopes(Stream.concat(scopes.stream(), EntrySettings.scopes(given).stream()).toList());
    }

    /**
     * Checks the settings.
     *
     * @throws McpException {@code INVALID_CONFIG}
     */
    public OAuth build() {
      require(clientSecret == null || clientId != null, "a client secret needs a client id");
      require(
          assertions == null || clientId != null || metadataDocument != null,
          "a private key needs a client id or a metadata document");
      require(
          clientSecret == null || assertions == null,
          "give a client secret or a private key, not both");
      require(
          !clientCredentials || clientSecret != null || assertions != null,
          "client credentials need a secret or a private key");
      require(
          metadataDocument == null
              || ("https".equals(metadataDocument.getScheme())
                  && requireNonNullElse(metadataDocument.getPath(), "").length() > 1),
          "a metadata document needs an https URL with a path");
      require(
          Stream.of(clientCredentials, workloadTokens != null, identityProvider != null)
                  .filter(set -> set)
                  .count()
              <= 1,
          "choose one of client credentials, a workload identity and an identity provider");
      require(
          identityProvider == null || clientId != null || metadataDocument != null,
          "an identity provider needs a client id at the server's issuer");
      require(
          issuer == null || issuer.matches("(?i)https?://[!#-;=?-\\[\\]_a-z~]+"),
          "the issuer must be a URL");
      return new OAuth(this);
    }

    private static void require(boolean condition, String complaint) {
      if (!condition) {
        throw Failures.invalid(complaint);
      }
    }
  }
}
