package dev.hawser.internal.hub;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.internal.base.DaemonThreads;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.transport.Transport;
import dev.hawser.internal.transport.TransportFactory;
import dev.hawser.internal.transport.http.StreamableHttpTransport;
import dev.hawser.internal.transport.net.Link;
import dev.hawser.internal.transport.net.Network;
import dev.hawser.internal.transport.sse.LegacySseTransport;
import dev.hawser.internal.transport.stdio.StdioTransport;
import dev.hawser.internal.transport.websocket.WebSocketTransport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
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

  Transports(Network network) {
    this.network = network;
  }

  @Override
  public Transport create(TransportKind kind, ServerConfig target, ServerScope scope) {
    return switch (kind) {
      case STDIO -> new StdioTransport(target, scope, pipes);
      case HTTP -> new StreamableHttpTransport(new Link(target, scope, network));
      case SSE -> new LegacySseTransport(new Link(target, scope, network));
      case WEBSOCKET -> new WebSocketTransport(new Link(target, scope, network));
    };
  }

  /** Starts shutting down, once every transport has been closed. */
  CompletableFuture<Void> close(Duration patience) {
    pipes.shutdown();
    threads.join(patience);
    return network.close();
  }
}
