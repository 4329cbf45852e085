package dev.hawser.api;

import java.time.Duration;

/** How long the client waits for one server. There is no value for "for ever". */
public final class Timeouts {
  private static final Timeouts DEFAULTS = builder().build();

  private final Duration connect;
  private final Duration request;
  private final Duration toolIdle;
  private final Duration toolTotal;
  private final Duration message;
  private final Duration probe;
  private final Duration quiet;
  private final Duration stop;
  private final Duration store;
  private final Duration helper;
  private final Duration user;

  private Timeouts(Builder builder) {
    connect = builder.connect;
    request = builder.request;
    toolIdle = builder.toolIdle;
    toolTotal = builder.toolTotal;
    message = builder.message;
    probe = builder.probe;
    quiet = builder.quiet;
    stop = builder.stop;
    store = builder.store;
    helper = builder.helper;
    user = builder.user;
  }

  /** Returns the defaults. */
  public static Timeouts defaults() {
    return DEFAULTS;
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Starts from these. */
  public Builder toBuilder() {
    return builder()
        .connect(connect)
        .request(request)
        .toolIdle(toolIdle)
        .toolTotal(toolTotal)
        .message(message)
        .probe(probe)
        .quiet(quiet)
        .stop(stop)
        .store(store)
        .helper(helper)
        .user(user);
  }

  /** Returns the time for one connection attempt, up to READY; 30 s by default. */
  public Duration connect() {
    return connect;
  }

  /** Returns the time for any call but a tool call; 30 s by default. */
  public Duration request() {
    return request;
  }

  /** Returns how long a tool call may go without progress; 5 min by default. */
  public Duration toolIdle() {
    return toolIdle;
  }

  /** Returns the time for a tool call in all; 1 h by default. */
  public Duration toolTotal() {
    return toolTotal;
  }

  /** Returns the time for one SSE event or HTTP body, from its first byte; 30 s by default. */
  public Duration message() {
    return message;
  }

  /**
   * Returns how long {@code server/discover} may go unanswered on stdio or WebSocket before {@code
   * initialize} is sent too; 2 s by default.
   */
  public Duration probe() {
    return probe;
  }

  /**
   * Returns how long a network connection may be silent before it is probed for life, and how long
   * each probe has; 30 s by default.
   */
  public Duration quiet() {
    return quiet;
  }

  /**
   * Returns the time for each step of a teardown, such as closing stdin and then terminating a
   * child; 2 s by default.
   */
  public Duration stop() {
    return stop;
  }

  /** Returns the time for one operation of the lifecycle store; 2 s by default. */
  public Duration store() {
    return store;
  }

  /** Returns the time for one run of the headers helper; 10 s by default. */
  public Duration helper() {
    return helper;
  }

  /**
   * Returns the time for a sign-in, and the most that waiting for the user adds to an attempt or an
   * ordinary request; 15 min by default.
   */
  public Duration user() {
    return user;
  }

  /** Collects the values, and refuses one that is not positive with {@code INVALID_CONFIG}. */
  public static final class Builder {
    private Duration connect = Duration.ofSeconds(30);
    private Duration request = Duration.ofSeconds(30);
    private Duration toolIdle = Duration.ofMinutes(5);
    private Duration toolTotal = Duration.ofHours(1);
    private Duration message = Duration.ofSeconds(30);
    private Duration probe = Duration.ofSeconds(2);
    private Duration quiet = Duration.ofSeconds(30);
    private Duration stop = Duration.ofSeconds(2);
    private Duration store = Duration.ofSeconds(2);
    private Duration helper = Duration.ofSeconds(10);
    private Duration user = Duration.ofMinutes(15);

    private Builder() {}

    /** Sets {@link Timeouts#connect()}. */
    public Builder connect(Duration value) {
      connect = Require.positive("connect", value);
      return this;
    }

    /** Sets {@link Timeouts#request()}. */
    public Builder request(Duration value) {
      request = Require.positive("request", value);
      return this;
    }

    /** Sets {@link Timeouts#toolIdle()}. */
    public Builder toolIdle(Duration value) {
      toolIdle = Require.positive("toolIdle", value);
      return this;
    }

    /** Sets {@link Timeouts#toolTotal()}. */
    public Builder toolTotal(Duration value) {
      toolTotal = Require.positive("toolTotal", value);
      return this;
    }

    /** Sets {@link Timeouts#message()}. */
    public Builder message(Duration value) {
      message = Require.positive("message", value);
      return this;
    }

    /** Sets {@link Timeouts#probe()}. */
    public Builder probe(Duration value) {
      probe = Require.positive("probe", value);
      return this;
    }

    /** Sets {@link Timeouts#quiet()}. */
    public Builder quiet(Duration value) {
      quiet = Require.positive("quiet", value);
      return this;
    }

    /** Sets {@link Timeouts#stop()}. */
    public Builder stop(Duration value) {
      stop = Require.positive("stop", value);
      return this;
    }

    /** Sets {@link Timeouts#store()}. */
    public Builder store(Duration value) {
      store = Require.positive("store", value);
      return this;
    }

    /** Sets {@link Timeouts#helper()}. */
    public Builder helper(Duration value) {
      helper = Require.positive("helper", value);
      return this;
    }

    /** Sets {@link Timeouts#user()}. */
    public Builder user(Duration value) {
      user = Require.positive("user", value);
      return this;
    }

    /** Returns the timeouts. */
    public Timeouts build() {
      return new Timeouts(this);
    }
  }
}
