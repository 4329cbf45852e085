package dev.hawser.api.internal;

import java.util.AbstractMap;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object that is parsed when it is first read, since often it never is. Safe for any thread.
 */
public final class LazyObject extends AbstractMap<String, @Nullable Object> {
  private final Supplier<JsonObject> parser;
  private volatile @Nullable JsonObject parsed;

  public LazyObject(Supplier<JsonObject> parser) {
    this.parser = parser;
  }

  JsonObject parsed() {
    JsonObject known = parsed;
    if (known == null) {
      known = parser.get();
      parsed = known;
    }
    return known;
  }

  @Override
  public @Nullable Object get(@Nullable Object key) {
    return parsed().get(key);
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return parsed().containsKey(key);
  }

  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return parsed().entrySet();
  }
}
