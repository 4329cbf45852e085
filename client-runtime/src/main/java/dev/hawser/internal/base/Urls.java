package dev.hawser.internal.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.URLDecoder;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a URL that {@link URI} loses when the host has an underscore, as container names do.
 */
public final class Urls {
  private Urls() {}

  public static @Nullable String rawUserInfo(URI url) {
    String authority = requireNonNullElse(url.getRawAuthority(), "");
    int at = authority.lastIndexOf('@');
    return at < 0 ? null : authority.substring(0, at);
  }

  public static String hostAndPort(URI url) {
    String authority = requireNonNullElse(url.getRawAuthority(), "");
    return authority.substring(authority.lastIndexOf('@') + 1);
  }

  /** Returns the URL without user info and query, fit for a message. */
  public static String redacted(URI url) {
    return url.getScheme() + "://" + hostAndPort(url) + requireNonNullElse(url.getRawPath(), "");
  }

  /** Encodes user info for the Basic scheme. */
  public static String basicCredentials(String rawUserInfo) {
    String pair = decode(rawUserInfo.contains(":") ? rawUserInfo : rawUserInfo + ":");
    return Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  public static String decode(String raw) {
    return URLDecoder.decode(raw.replace("+", "%2B"), UTF_8);
  }
}
