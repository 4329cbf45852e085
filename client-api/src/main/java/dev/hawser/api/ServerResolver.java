package dev.hawser.api;

/** Supplies a fresh configuration for each attempt, for a server whose address or token changes. */
@FunctionalInterface
public interface ServerResolver {
  /**
   * Returns where the server is now. It runs on the callback executor and may block, within the
   * attempt's timeout. If it throws, the attempt fails and is retried, unless it throws an {@link
   * McpException} that retrying cannot mend.
   *
   * <p>The result must have the same name. Its target, credentials and pins are used; timeouts,
   * limits and policies stay as they were added.
   *
   * @param added the configuration that the server was added with
   */
  ServerConfig resolve(ServerConfig added) throws Exception;
}
