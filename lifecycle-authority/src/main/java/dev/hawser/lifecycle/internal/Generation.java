package dev.hawser.lifecycle.internal;

/** The token of one connection attempt. Only the authority's current instance has any power. */
public final class Generation {
  private final long number;

  Generation(long number) {
    this.number = number;
  }

  public long number() {
    return number;
  }

  @Override
  public String toString() {
    return "generation " + number;
  }
}
