package dev.hawser.cli;

import dev.hawser.api.McpConnection;
import dev.hawser.api.ServerConfig;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code hawser login} and {@code hawser logout}. */
final class SignInCommands {
  private SignInCommands() {}

  /** A command whose server may be named with no option. */
  abstract static class OfName extends TargetCommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The same as --server.")
    void name(@Nullable String value) {
      target.server = value == null ? target.server : value;
    }
  }

  @Command(name = "login", description = "Sign in to a server with OAuth, and keep its token.")
  static final class Login extends OfName {
    @Override
    public Integer call() {
      urlOf(config());
      target.signIn.asked = true;
      return super.call();
    }

    @Override
    int run(McpConnection server) {

      boolean signedIn = target.signIn.oauth(terminal()).build().isSignedIn(urlOf(config()));
      report(
          this,
          "signedIn",
          signedIn,
          signedIn
              ? "Signed in to " + server.name() + "."
              : server.name() + " has no OAuth sign-in.");
      return HawserCommand.OK;
    }
  }

  @Command(name = "logout", description = "Forget a server's tokens.")
  static final class Logout extends OfName {
    @Override
    public Integer call() {
      ServerConfig config = config();
      boolean had = target.signIn.oauth(terminal()).build().signOut(urlOf(config));
      report(
          this,
          "signedOut",
          had,
          had
              ? "Signed out of " + config.name() + "."
              : "No token was stored for " + config.name() + ".");
      return HawserCommand.OK;
    }
  }

  private static URI urlOf(ServerConfig config) {
    return config.url().orElseThrow(() -> Usage.error("Only a server at a URL has a sign-in"));
  }

  private static void report(TargetCommand command, String member, boolean value, String text) {
    if (command.wantsJson()) {
      command.terminal().printJson(Map.of(member, value));
    } else {
      command.terminal().print(text);
    }
  }
}
