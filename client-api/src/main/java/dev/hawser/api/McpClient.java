package dev.hawser.api;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A set of named server connections that share threads and a lifecycle store. */
public interface McpClient extends AutoCloseable {
  /**
   * Connects, and blocks until the server is READY. From then on a lost connection is opened again
   * by itself.
   *
   * @throws McpException if this first attempt fails; nothing is then left running or retrying
   */
  McpConnection connect(ServerConfig config);

  /**
   * Adds a server and returns at once. It is connected in the background, and tried again until
   * that works or fails for good. Calls made meanwhile wait for it.
   *
   * @throws McpException {@code INVALID_CONFIG} if the name is taken; {@code CLOSED}
   */
  McpConnection add(ServerConfig config);

  /**
   * Adds a server whose target is asked for again before every attempt. Stored subscriptions are
   * kept however the target changes.
   */
  McpConnection add(ServerConfig config, ServerResolver resolver);

  /** Finds a connection by its server's name. */
  Optional<McpConnection> connection(String name);

  /** Returns the connections in the order in which they were added. */
  List<McpConnection> connections();

  /**
   * Ends a connection and forgets its stored subscriptions. Its calls fail with {@code CLOSED} and
   * its name is free at once; the teardown goes on in the background.
   *
   * @return whether there was such a connection
   */
  boolean remove(String name);

  /**
   * Reads what the lifecycle store holds for this namespace, by server name. It blocks, changes
   * nothing and fences nobody.
   */
  List<StoredLifecycle> storedLifecycles();

  /**
   * Ends every connection and blocks until no thread, socket or process is left. Stored
   * subscriptions are kept for the next run.
   */
  @Override
  void close();

  /** Closes without blocking, as code on an event loop must. */
  CompletableFuture<Void> closeAsync();
}
