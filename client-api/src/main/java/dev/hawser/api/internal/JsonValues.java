package dev.hawser.api.internal;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns plain Java values into immutable JSON. What the parser made is passed on without a copy.
 */
public final class JsonValues {
  private static final long OVERHEAD = 32;

  private JsonValues() {}

  /** Makes an object of alternating keys and values, leaving out the null values. */
  public static JsonObject object(@Nullable Object... keysAndValues) {
    JsonObject.Builder object = new JsonObject.Builder();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      if (value != null) {
        object.put(String.valueOf(keysAndValues[i]), freeze(value));
      }
    }
    return object.build();
  }

  public static JsonObject freezeObject(Map<?, ?> map) {
    if (map instanceof JsonObject frozen) {
      return frozen;
    }
    if (map instanceof LazyObject lazy) {
      return lazy.parsed();
    }
    JsonObject.Builder copy = new JsonObject.Builder();
    map.forEach((key, value) -> copy.put(String.valueOf(key), freeze(value)));
    return copy.build();
  }

  /** Estimates the heap that a JSON value holds, in bytes. */
  public static long weigh(@Nullable Object value) {
    return weigh(value, Long.MAX_VALUE);
  }

  /**
   * Returns whether a value weighs no more than this, and looks at no more of it than that takes.
   */
  public static boolean weighsAtMost(@Nullable Object value, long most) {
    return weigh(value, most) <= most;
  }

  private static long weigh(@Nullable Object value, long most) {
    // Classes come first, since a test for an interface is slow when it fails.
    if (value instanceof String text) {
      return OVERHEAD + text.length();
    }
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return OVERHEAD + digits(value);
    }
    if (value instanceof JsonObject object) {
      long weight = 2 * OVERHEAD;
      for (int member = 0; weight <= most && member < object.size(); member++) {
        weight += OVERHEAD + object.nameAt(member).length();
        weight += weigh(object.valueAt(member), most - weight);
      }
      return weight;
    }
    if (value instanceof Map<?, ?> object) {
      long names = weigh(object.keySet(), most);
      return names + weigh(object.values(), most - names);
    }
    if (value instanceof Collection<?> elements) {
      long weight = OVERHEAD;
      for (Iterator<?> rest = elements.iterator(); weight <= most && rest.hasNext(); ) {
        weight += weigh(rest.next(), most - weight);
      }
      return weight;
    }
    return OVERHEAD;
  }

  private static int digits(@Nullable Object scalar) {
    if (scalar instanceof BigInteger integer) {
      return integer.bitLength() / 3;
    }
    return scalar instanceof BigDecimal decimal ? decimal.precision() : 0;
  }

  private static @Nullable Object freeze(@Nullable Object value) {
    if (value == null
        || value instanceof String
        || value instanceof Number
        || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Map<?, ?> map) {
      return freezeObject(map);
    }
    if (value instanceof Collection<?> elements) {
      return elements.stream().map(JsonValues::freeze).toList();
    }
    throw new IllegalArgumentException("Not a JSON value: " + value.getClass().getName());
  }
}
