package dev.hawser.api.internal;

import static java.util.Objects.requireNonNull;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An ordered, deeply immutable JSON object. Most are small, so members live in one flat array. */
public final class JsonObject extends AbstractMap<String, @Nullable Object> {
  public static final JsonObject EMPTY = new Builder().build();

  /** Up to this many members a scan is faster than a hash table, and far smaller. */
  private static final int SCAN_LIMIT = 8;

  private final @Nullable Object[] members;
  private final int size;
  private final @Nullable Map<Object, Integer> index;

  private JsonObject(Builder builder) {
    members = builder.members;
    size = builder.size;
    index = builder.index;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return find(members, size, index, key) >= 0;
  }

  @Override
  public @Nullable Object get(@Nullable Object key) {
    int position = find(members, size, index, key);
    return position < 0 ? null : members[2 * position + 1];
  }

  /** Returns the name of a member by its position, which saves an entry for each. */
  public String nameAt(int position) {
    return (String) requireNonNull(members[2 * position]);
  }

  public @Nullable Object valueAt(int position) {
    return members[2 * position + 1];
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super @Nullable Object> action) {
    for (int position = 0; position < size; position++) {
      action.accept(nameAt(position), valueAt(position));
    }
  }

  /** Returns the member if it is a string. Like its siblings, it reads another type as absent. */
  public @Nullable String string(String key) {
    return get(key) instanceof String text ? text : null;
  }

  public @Nullable Number number(String key) {
    return get(key) instanceof Number number ? number : null;
  }

  public boolean isTrue(String key) {
    return get(key) instanceof Boolean flag && flag;
  }

  /** Returns the member if it is an object, else the empty object. */
  public JsonObject object(String key) {
    return get(key) instanceof JsonObject object ? object : EMPTY;
  }

  /** Returns the elements of an array member that have the given type. */
  public <T> List<T> elements(String key, Class<T> type) {
    List<T> found = new ArrayList<>();
    if (get(key) instanceof List<?> array) {
      for (Object element : array) {
        if (type.isInstance(element)) {
          found.add(type.cast(element));
        }
      }
    }
    return Collections.unmodifiableList(found);
  }

  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return size;
      }

      @Override
      public Iterator<Entry<String, @Nullable Object>> iterator() {
        return new Iterator<>() {
          private int next;

          @Override
          public boolean hasNext() {
            return next < size;
          }

          @Override
          public Entry<String, @Nullable Object> next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            int position = next++;
            return new SimpleImmutableEntry<>(nameAt(position), valueAt(position));
          }
        };
      }
    };
  }

  private static int find(
      @Nullable Object[] members,
      int size,
      @Nullable Map<Object, Integer> index,
      @Nullable Object key) {
    if (index != null) {
      return index.getOrDefault(key, -1);
    }
    for (int position = 0; position < size; position++) {
      if (Objects.equals(key, members[2 * position])) {
        return position;
      }
    }
    return -1;
  }

  /** Collects values that are already immutable. It must not be used after {@link #build}. */
  public static final class Builder {
    private @Nullable Object[] members = new Object[4];
    private int size;
    private @Nullable Map<Object, Integer> index;

    /** Adds a member. A repeated key keeps its place and takes the later value. */
    public Builder put(String key, @Nullable Object value) {
      int position = find(members, size, index, key);
      if (position < 0) {
        position = append(key);
      }
      members[2 * position + 1] = value;
      return this;
    }

    private int append(String key) {
      if (2 * size == members.length) {
        members = Arrays.copyOf(members, 4 * size);
      }
      members[2 * size] = key;
      if (size == SCAN_LIMIT) {
        index = new HashMap<>();
        for (int position = 0; position < size; position++) {
          index.put(members[2 * position], position);
        }
      }
      if (index != null) {
        index.put(key, size);
      }
      return size++;
    }

    public JsonObject build() {
      return new JsonObject(this);
    }
  }
}
