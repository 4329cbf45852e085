package dev.hawser.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.internal.HeaderRules;
import dev.hawser.api.internal.NamePatterns;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to reach one server, and the bounds that apply to it. Immutable. */
public final class ServerConfig {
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

  /** Returns the command that prints headers; empty if there is none. */
  public List<String> headersHelper() {
    return values.headersHelper;
  }

  public Optional<Credentials> credentials() {
    return Optional.ofNullable(values.credentials);
  }

  public Optional<TlsConfig> tls() {
    return Optional.ofNullable(values.tls);
  }

  public Provenance provenance() {
    return values.provenance;
  }

  /** Returns the proxy that was named for this server. */
  public Optional<URI> proxy() {
    return Optional.ofNullable(values.proxy);
  }

  /** Returns whether, with no proxy named, the environment and the JVM's settings choose one. */
  public boolean usesSystemProxy() {
    return values.systemProxy;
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

  /** Returns the handlers that serve this server in place of the client's. */
  public Optional<Handlers> handlers() {
    return Optional.ofNullable(values.handlers);
  }

  public OutputCheck outputCheck() {
    return values.outputCheck;
  }

  /** Returns whether its filters let a tool be listed and called. */
  public boolean allowsTool(String tool) {
    return (values.includeTools == null || matchesAny(values.includeTools, tool))
        && !matchesAny(values.excludeTools, tool);
  }

  private static boolean matchesAny(List<String> patterns, String tool) {
    return !patterns.isEmpty()
        && patterns.stream().anyMatch(pattern -> NamePatterns.matches(pattern, tool));
  }

  public Optional<List<String>> includeTools() {
    return Optional.ofNullable(values.includeTools);
  }

  public List<String> excludeTools() {
    return values.excludeTools;
  }

  /** Returns whether it waits to be used before it starts. */
  public boolean isLazy() {
    return values.lazy;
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
    private List<String> headersHelper = List.of();
    private @Nullable Credentials credentials;
    private @Nullable TlsConfig tls;
    private Provenance provenance = Provenance.HOST;
    private @Nullable URI proxy;
    private boolean systemProxy = true;
    private boolean inheritEnv;
    private @Nullable Path directory;
    private @Nullable TransportKind transport;
    private @Nullable ProtocolVersion protocolVersion;
    private Timeouts timeouts = Timeouts.defaults();
    private Limits limits = Limits.defaults();
    private RetryPolicy retry = RetryPolicy.defaults();
    private @Nullable CachePolicy discoveryCache;
    private @Nullable Handlers handlers;
    private OutputCheck outputCheck = OutputCheck.REPORT;
    private @Nullable List<String> includeTools;
    private List<String> excludeTools = List.of();
    private boolean lazy;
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

    /**
     * Sets a command that prints a JSON object of headers. It runs without a shell, before every
     * attempt, and once more after a 401 or 403. It gets the environment that a child would, and
     * {@code MCP_SERVER_NAME}.
     */
    public Builder headersHelper(List<String> commandLine) {
      headersHelper = List.copyOf(commandLine);
      return this;
    }

    /**
     * Sets a hook for the headers of each request. They override the helper's, which override the
     * fixed ones.
     */
    public Builder credentials(Credentials value) {
      credentials = value;
      return this;
    }

    /** Sets the TLS material, which needs an {@code https} or {@code wss} URL. */
    public Builder tls(TlsConfig value) {
      tls = value;
      return this;
    }

    /** Says where this configuration came from. A loader of files must set it. */
    public Builder provenance(Provenance value) {
      provenance = requireNonNull(value, "value");
      return this;
    }

    /** Goes through this proxy, {@code http://[user:password@]host[:port]}, even to loopback. */
    public Builder proxy(URI value) {
      proxy = value;
      return this;
    }

    /** With {@code false}, ignores the proxy variables and the JVM's proxy settings. */
    public Builder systemProxy(boolean value) {
      systemProxy = value;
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

    /** Gives this server handlers of its own, in place of the client's. */
    public Builder handlers(Handlers value) {
      handlers = value;
      return this;
    }

    /**
     * Says what becomes of a result that does not match its tool's output schema; {@code REPORT} by
     * default.
     */
    public Builder outputCheck(OutputCheck value) {
      outputCheck = requireNonNull(value, "value");
      return this;
    }

    /**
     * Lists and calls only these tools, by the server's names for them, in which {@code *} stands
     * for any text.
     */
    public Builder includeTools(Collection<String> patterns) {
      includeTools = List.copyOf(patterns);
      return this;
    }

    /** Never lists or calls these tools, even if they are included. */
    public Builder excludeTools(Collection<String> patterns) {
      excludeTools = List.copyOf(patterns);
      return this;
    }

    /**
     * With {@code true}, an added server stays IDLE until a call, a list or {@link
     * McpClient#tools()} needs it.
     */
    public Builder lazy(boolean value) {
      lazy = value;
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
      check(
          headers.isEmpty() && headersHelper.isEmpty() && credentials == null,
          "headers need a URL; give a child its secrets in env");
      check(tls == null && proxy == null, "TLS and proxy settings need a URL");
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
      check(
          tls == null || scheme.equals("https") || scheme.equals("wss"),
          "TLS settings need an https or wss URL");
      headers.forEach(
          (header, value) ->
              Optional.ofNullable(HeaderRules.objectionTo(header, value))
                  .ifPresent(objection -> check(false, objection)));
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
      copy.headersHelper = headersHelper;
      copy.credentials = credentials;
      copy.tls = tls;
      copy.provenance = provenance;
      copy.proxy = proxy;
      copy.systemProxy = systemProxy;
      copy.inheritEnv = inheritEnv;
      copy.directory = directory;
      copy.transport = transport;
      copy.protocolVersion = protocolVersion;
      copy.timeouts = timeouts;
      copy.limits = limits;
      copy.retry = retry;
      copy.discoveryCache = discoveryCache;
      copy.handlers = handlers;
      copy.outputCheck = outputCheck;
      copy.includeTools = includeTools;
      copy.excludeTools = excludeTools;
      copy.lazy = lazy;
      copy.enabled = enabled;
      return copy;
    }
  }
}
