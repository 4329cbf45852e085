package dev.hawser.api.internal;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the runtime make a {@code ToolCall} that asks it for the tool's definition, which no user
 * needs to do. That class provides the way as it is initialized, since this package lies below it.
 */
public final class ToolCallAccess {
  private static volatile @Nullable BiFunction<?, ?, ?> copier;

  private ToolCallAccess() {}

  public static <C, T> void provide(BiFunction<C, Supplier<Optional<T>>, C> withDefinition) {
    copier = withDefinition;
  }

  /** Returns a copy of a call whose {@code definition()} asks the source each time. */
  @SuppressWarnings("unchecked") // C is ToolCall and T is Tool, on both sides.
  public static <C, T> C withDefinition(C call, Supplier<Optional<T>> source) {
    return ((BiFunction<C, Supplier<Optional<T>>, C>) requireNonNull(copier)).apply(call, source);
  }
}
