package dev.hawser.lifecycle.internal.store;

import dev.hawser.api.OpenCall;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An open call, numbered by the lease that opened it. */
public record StoredCall(
    String lease,
    long sequence,
    String method,
    @Nullable String toolName,
    @Nullable String callerKey,
    long startedAtMillis,
    @Nullable String task)
    implements OpenCall {
  public StoredCall withTask(@Nullable String taskId) {
    return new StoredCall(lease, sequence, method, toolName, callerKey, startedAtMillis, taskId);
  }

  @Override
  public Optional<String> taskId() {
    return Optional.ofNullable(task);
  }

  @Override
  public String id() {
    return lease + "/" + sequence;
  }

  @Override
  public Optional<String> tool() {
    return Optional.ofNullable(toolName);
  }

  @Override
  public Optional<String> key() {
    return Optional.ofNullable(callerKey);
  }

  @Override
  public Instant startedAt() {
    return Instant.ofEpochMilli(startedAtMillis);
  }
}
