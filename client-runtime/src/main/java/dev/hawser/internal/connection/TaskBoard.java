package dev.hawser.internal.connection;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.internal.wire.Message;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tasks that a connection follows, so that a server's news reaches them. Safe for any thread.
 */
final class TaskBoard {
  /** By the task's id, and by the id of the request that made it, which is its progress token. */
  private final Map<Object, TaskFollower> followers = new ConcurrentHashMap<>();

  void add(TaskFollower follower, Object key, CompletableFuture<?> until) {
    followers.put(key, follower);
    until.whenComplete((value, failure) -> followers.remove(key, follower));
  }

  void progress(JsonObject params) {
    Optional.ofNullable(followers.get(Message.ownId(params.get("progressToken"))))
        .ifPresent(follower -> follower.progress(params));
  }

  void statusChanged(JsonObject params) {
    Optional.ofNullable(params.string("taskId"))
        .map(followers::get)
        .ifPresent(follower -> follower.statusChanged(params));
  }
}
