package dev.hawser.internal.protocol;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.model.Task;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a server says of a task, in either form: that of 2025-11-25, or the extension's.
 *
 * @param inline whether its result, error and questions are part of the report. If not, {@code
 *     tasks/result} brings them
 */
public record TaskReport(JsonObject json, boolean inline) {
  static final String EXTENSION = "io.modelcontextprotocol/tasks";
  private static final String RELATED = "io.modelcontextprotocol/related-task";

  /** Returns the task that a server's request belongs to, if it says so. */
  public static @Nullable String relatedTo(JsonObject params) {
    return params.object("_meta").object(RELATED).string("taskId");
  }

  /** Marks the reply to such a request: Tasks, "Associating Task-Related Messages". */
  public static Map<String, ?> relate(JsonObject result, String taskId) {
    Map<String, @Nullable Object> meta = new LinkedHashMap<>(result.object("_meta"));
    meta.put(RELATED, Map.of("taskId", taskId));
    Map<String, @Nullable Object> marked = new LinkedHashMap<>(result);
    marked.put("_meta", meta);
    return marked;
  }

  public Task task() {
    return Task.of(json);
  }

  public boolean is(String status) {
    return status.equals(json.get("status"));
  }

  /** Returns the wait that the server suggests before the next poll. */
  public Optional<Duration> pollInterval() {
    return Optional.ofNullable(json.number(inline ? "pollIntervalMs" : "pollInterval"))
        .map(millis -> Duration.ofMillis((int) millis.doubleValue()));
  }
}
