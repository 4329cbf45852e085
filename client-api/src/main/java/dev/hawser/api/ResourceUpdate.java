package dev.hawser.api;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** News that a resource should be read again. */
public final class ResourceUpdate {
  private final String uri;
  private final boolean resync;

  private ResourceUpdate(String uri, boolean resync) {
    this.uri = uri;
    this.resync = resync;
  }

  /** Makes an update, as the client does, and as the test of a listener may. */
  public static ResourceUpdate of(String uri, boolean resync) {
    return new ResourceUpdate(uri, resync);
  }

  /** Returns the URI of the resource. */
  public String uri() {
    return uri;
  }

  /**
   * Returns true if the client made this update after a gap, in which real ones may have been
   * missed.
   */
  public boolean isResync() {
    return resync;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ResourceUpdate that && uri.equals(that.uri) && resync == that.resync;
  }

  @Override
  public int hashCode() {
    return Objects.hash(uri, resync);
  }

  @Override
  public String toString() {
    return "ResourceUpdate[" + uri + (resync ? ", resync]" : "]");
  }
}
