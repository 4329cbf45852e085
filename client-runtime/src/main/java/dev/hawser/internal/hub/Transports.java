package dev.hawser.internal.hub;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hawser.api.ServerConfig;
import dev.hawser.internal.base.DaemonThreads;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.transport.TransportFactory;
import dev.hawser.internal.transport.net.Network;
import dev.hawser.internal.transport.stdio.StdioTransport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Makes the real transports, and owns what they share. A client with only stdio servers never loads
 * Vert.x.
 */
final class Transports implements TransportFactory {
  private final Network network;
  private final DaemonThreads threads = new DaemonThreads("hawser-pipe");

  /**
   * A pipe's reader blocks for its whole life, and its writer may, so each task gets a thread at
   * once.
   */
  private final ExecutorService pipes =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          2,
          SECONDS,
          new SynchronousQueue<>(),
          threads,
          new ThreadPoolExecutor.DiscardPolicy());

  private final Executor callbacks;

  Transports(Network network, Executor callbacks) {
    this.network = network;
    this.callbacks = callbacks;
  }

  @Override
  public Route route(ServerConfig target, ServerScope scope) {
    return target.url().isPresent()
        ? new RemoteRoute(target, scope, network, pipes, callbacks)
        : kind -> new StdioTransport(target, scope, pipes);
  }

  /** Starts shutting down, once every transport has been closed. */
  CompletableFuture<Void> close(Duration patience) {
    pipes.shutdown();
    threads.join(patience);
    return network.close();
  }
}
