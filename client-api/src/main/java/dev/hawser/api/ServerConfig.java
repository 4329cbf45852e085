package dev.hawser.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to reach one server, and the bounds that apply to it. Immutable. */
public final class ServerConfig {
  private static final Pattern HEADER_NAME = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]+");

  private final Builder values;

  private ServerConfig(Builder values) {
    this.values = values;
  }

  /** Describes a server that is started as a child process, without a shell. */
  public static Builder stdio(String name, String command, String... arguments) {
    return stdio(name, Stream.concat(Stream.of(command), Arrays.stream(arguments)).toList());
  }

  /** Describes a child process by its whole command line: the program, then its arguments. */
  public static Builder stdio(String name, List<String> commandLine) {
    return new Builder(name, List.copyOf(commandLine), null);
  }

  /** Describes a server at an {@code http}, {@code https}, {@code ws} or {@code wss} URL. */
  public static Builder remote(String name, URI url) {
    return new Builder(name, List.of(), requireNonNull(url, "url"));
  }

  /** Starts a copy of this configuration. */
  public Builder toBuilder() {
    return values.copy();
  }

  /** Returns the name by which the client and its lifecycle store know the server. */
  public String name() {
    return values.name;
  }

  /** Returns the program and its arguments; empty for a remote server. */
  public List<String> command() {
    return values.command;
  }

  /** Returns the URL of a remote server. */
  public Optional<URI> url() {
    return Optional.ofNullable(values.url);
  }

  /** Returns the variables that are set for the child. */
  public Map<String, String> env() {
    return Collections.unmodifiableMap(values.env);
  }

  /** Returns whether the child gets the host's whole environment. */
  public boolean inheritsEnv() {
    return values.inheritEnv;
  }

  /** Returns the child's working directory, if it is not the host's. */
  public Optional<Path> directory() {
    return Optional.ofNullable(values.directory);
  }

  /** Returns the headers of every HTTP request. Their names ignore case. */
  public Map<String, String> headers() {
    return Collections.unmodifiableMap(values.headers);
  }

  /** Returns the pinned transport. */
  public Optional<TransportKind> transport() {
    return Optional.ofNullable(values.transport);
  }

  /** Returns the pinned revision. */
  public Optional<ProtocolVersion> protocolVersion() {
    return Optional.ofNullable(values.protocolVersion);
  }

  public Timeouts timeouts() {
    return values.timeouts;
  }

  public Limits limits() {
    return values.limits;
  }

  public RetryPolicy retry() {
    return values.retry;
  }

  /** Returns how the discovery cache treats this server, if it opted in. */
  public Optional<CachePolicy> discoveryCache() {
    return Optional.ofNullable(values.discoveryCache);
  }

  /** Returns whether adding the server also starts it. */
  public boolean isEnabled() {
    return values.enabled;
  }

  /** Names the server alone, since its arguments, URL and headers may hold secrets. */
  @Override
  public String toString() {
    return "ServerConfig[" + values.name + "]";
  }

  /** Collects a configuration, and checks it in {@link #build()}. */
  public static final class Builder {
    private final String name;
    private final List<String> command;
    private final @Nullable URI url;
    private final Map<String, String> env = new LinkedHashMap<>();
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private boolean inheritEnv;
    private @Nullable Path directory;
    private @Nullable TransportKind transport;
    private @Nullable ProtocolVersion protocolVersion;
    private Timeouts timeouts = Timeouts.defaults();
    private Limits limits = Limits.defaults();
    private RetryPolicy retry = RetryPolicy.defaults();
    private @Nullable CachePolicy discoveryCache;
    private boolean enabled = true;

    private Builder(String name, List<String> command, @Nullable URI url) {
      this.name = name;
      this.command = command;
      this.url = url;
    }

    /** Sets a variable for the child. */
    public Builder env(String variable, String value) {
      env.put(variable, requireNonNull(value, "value"));
      return this;
    }

    /**
     * Gives the child the host's whole environment. By default it gets only path, home, locale,
     * temp, proxy, CA and package-manager settings.
     */
    public Builder inheritEnv(boolean value) {
      inheritEnv = value;
      return this;
    }

    /** Sets the child's working directory. */
    public Builder directory(Path value) {
      directory = value;
      return this;
    }

    /** Sets a header of every HTTP request and of the WebSocket upgrade. */
    public Builder header(String header, String value) {
      headers.put(header, requireNonNull(value, "value"));
      return this;
    }

    /** Pins the transport, which is otherwise detected. */
    public Builder transport(TransportKind value) {
      transport = value;
      return this;
    }

    /** Pins the revision, which is otherwise negotiated. A server that picks another is refused. */
    public Builder protocolVersion(ProtocolVersion value) {
      protocolVersion = value;
      return this;
    }

    public Builder timeouts(Timeouts value) {
      timeouts = value;
      return this;
    }

    public Builder limits(Limits value) {
      limits = value;
      return this;
    }

    public Builder retry(RetryPolicy value) {
      retry = value;
      return this;
    }

    /** Opts this server in to the discovery cache. */
    public Builder discoveryCache(CachePolicy value) {
      discoveryCache = value;
      return this;
    }

    /** With {@code false}, the server is added as {@link Phase#DISABLED}. */
    public Builder enabled(boolean value) {
      enabled = value;
      return this;
    }

    /**
     * Checks and freezes the configuration.
     *
     * @throws McpException {@code INVALID_CONFIG}, naming what is wrong but never a secret value
     */
    public ServerConfig build() {
      int length = name.codePointCount(0, name.length());
      Require.that(
          length >= 1 && length <= 64 && Require.hasNoControls(name),
          "A server's name must be 1 to 64 characters, with no control characters");
      if (url == null) {
        checkChild();
      } else {
        checkRemote(url);
      }
      check(
          transport != TransportKind.SSE
              || protocolVersion == null
              || !protocolVersion.isStateless(),
          "the legacy SSE transport cannot carry revision " + protocolVersion);
      return new ServerConfig(copy());
    }

    private void checkChild() {
      check(!command.isEmpty() && !command.get(0).isBlank(), "the command is empty");
      check(
          command.stream().allMatch(part -> part.indexOf(0) < 0),
          "the command holds a NUL character");
      check(
          transport == null || transport == TransportKind.STDIO,
          "the " + transport + " transport needs a URL");
      check(headers.isEmpty(), "headers need a URL; give a child its secrets in env");
      env.forEach(
          (variable, value) -> {
            check(
                !variable.isEmpty() && !variable.contains("=") && Require.hasNoControls(variable),
                "a variable's name is empty, or holds '=' or a control character");
            check(value.indexOf(0) < 0, "variable " + variable + " holds a NUL character");
          });
    }

    private void checkRemote(URI target) {
      String scheme = requireNonNullElse(target.getScheme(), "").toLowerCase(Locale.ROOT);
      check(
          Set.of("http", "https", "ws", "wss").contains(scheme),
          "the URL must start with http://, https://, ws:// or wss://");
      check(target.getRawAuthority() != null, "the URL has no host");
      check(transport != TransportKind.STDIO, "the stdio transport needs a command");
      check(
          !scheme.startsWith("ws") || transport == null || transport == TransportKind.WEBSOCKET,
          "the " + transport + " transport needs an http or https URL");
      check(env.isEmpty() && directory == null, "env and directory need a command");
      headers.forEach(
          (header, value) -> {
            check(
                HEADER_NAME.matcher(header).matches(), "a header's name is not a valid HTTP token");
            check(Require.hasNoControls(value), "header " + header + " holds a control character");
          });
    }

    private void check(boolean condition, String complaint) {
      if (!condition) {
        throw McpException.builder(ErrorCode.INVALID_CONFIG, "Server '" + name + "': " + complaint)
            .server(name)
            .build();
      }
    }

    private Builder copy() {
      Builder copy = new Builder(name, command, url);
      copy.env.putAll(env);
      copy.headers.putAll(headers);
      copy.inheritEnv = inheritEnv;
      copy.directory = directory;
      copy.transport = transport;
      copy.protocolVersion = protocolVersion;
      copy.timeouts = timeouts;
      copy.limits = limits;
      copy.retry = retry;
      copy.discoveryCache = discoveryCache;
      copy.enabled = enabled;
      return copy;
    }
  }
}
