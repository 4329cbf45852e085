package dev.hawser.cli;

import dev.hawser.config.ConfigFiles;
import dev.hawser.oauth.OAuth;
import dev.hawser.oauth.SignIn;
import dev.hawser.oauth.TokenStore;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of OAuth. Tokens are kept in the user's state folder. */
final class SignInOptions {
  @Option(
      names = "--client-id",
      paramLabel = "ID",
      description =
          "An OAuth client that is registered already. Its secret is read from MCP_CLIENT_SECRET.")
  @Nullable String clientId;

  @Option(
      names = "--issuer",
      paramLabel = "URL",
      description = "The only authorization server to accept.")
  @Nullable String issuer;

  @Option(names = "--scope", paramLabel = "SCOPE", description = "An OAuth scope to ask for.")
  List<String> scopes = new ArrayList<>();

  @Option(
      names = "--callback-port",
      paramLabel = "PORT",
      description = "The loopback port that a sign-in returns to; any that is free by default.")
  int callbackPort;

  /** Whether to sign in at once, even with no terminal, as {@code hawser login} does. */
  boolean asked;

  /** Whether no sign-in is to be started, even at a terminal. */
  boolean withheld;

  OAuth.Builder oauth(Terminal terminal) {
    return oauth(terminal, Map.of());
  }

  /** Starts from an entry's {@code oauth} object, which the options override. */
  OAuth.Builder oauth(Terminal terminal, Map<String, ?> entry) {
    int port =
        callbackPort == 0 && entry.get("callbackPort") instanceof Integer configured
            ? configured
            : callbackPort;
    if (port < 0 || port > 65_535) {
      throw Usage.error("--callback-port must be from 0 to 65535");
    }
    Path state = ConfigFiles.builder().environment(terminal.environment).build().stateFolder();
    OAuth.Builder oauth =
        OAuth.builder()
            .store(TokenStore.file(state.resolve("tokens.json")))
            .scopes(scopes)
            .settings(entry);
    if (clientId != null) {
      oauth.clientId(clientId);
      Optional.ofNullable(terminal.environment.get("MCP_CLIENT_SECRET"))
          .ifPresent(oauth::clientSecret);
    }
    Optional.ofNullable(issuer).ifPresent(oauth::issuer);
    return asked || (terminal.canAsk() && !withheld)
        ? oauth.signInFirst(asked).signIn(SignIn.onLoopback(port, page -> show(page, terminal)))
        : oauth;
  }

  private static void show(URI page, Terminal terminal) {
    terminal.note("Sign in at " + page.toASCIIString());
    tryToOpen(page, terminal);
  }

  static void tryToOpen(URI page, Terminal terminal) {
    try {
      terminal.browser.accept(page);
    } catch (UncheckedIOException e) {
      terminal.note(e.getMessage() + ". Open the page yourself.");
    }
  }
}
