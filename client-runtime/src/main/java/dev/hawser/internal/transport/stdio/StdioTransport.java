package dev.hawser.internal.transport.stdio;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.transport.Transport;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Newline-delimited messages over the standard streams of a child process. */
public final class StdioTransport implements Transport {
  private final ServerConfig target;
  private final ServerScope scope;
  private final Executor pipeThreads;
  private volatile @Nullable Child child;

  /** Makes a transport. The executor must give each task a thread at once. */
  public StdioTransport(ServerConfig target, ServerScope scope, Executor pipeThreads) {
    this.target = target;
    this.scope = scope;
    this.pipeThreads = pipeThreads;
  }

  @Override
  public TransportKind kind() {
    return TransportKind.STDIO;
  }

  @Override
  public CompletableFuture<Void> open(Listener listener) {
    if (ExitHook.isExiting()) {
      return failedFuture(scope.faults().of(ErrorCode.CLOSED, "the JVM is exiting").build());
    }
    try {
      Child started =
          new Child(Launcher.start(target, scope.faults()), scope, pipeThreads, listener);
      child = started;
      started.start();
      return completedFuture(null);
    } catch (McpException e) {
      return failedFuture(e);
    }
  }

  @Override
  public void send(Outbound message) {
    running().writer.send(message);
  }

  @Override
  public void release(Outbound request, boolean answered) {
    running().writer.release(request, answered);
  }

  @Override
  public void ready() {
    running().survey();
  }

  @Override
  public Optional<ProcessHandle> child() {
    return Optional.ofNullable(child).map(started -> started.process.toHandle());
  }

  @Override
  public McpException explain(McpException failure) {
    Child started = child;
    return started == null ? failure : started.explain(failure);
  }

  @Override
  public CompletableFuture<Void> close() {
    Child started = child;
    return started == null ? completedFuture(null) : started.stop();
  }

  private Child running() {
    return requireNonNull(child, "the transport is not open");
  }
}
