package dev.hawser.internal.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.ServerConfig;
import java.net.URI;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;

/** SHA-256 digests that stand in for values which may hold secrets. */
public final class Digest {
  private Digest() {}

  /** Identifies where a server is: its URL, or its command, directory and environment. */
  public static String ofTarget(ServerConfig config) {
    List<String> parts =
        new ArrayList<>(
            List.of(
                config.url().map(URI::toString).orElse(""),
                config.directory().map(Path::toString).orElse(""),
                of(config.command())));
    new TreeMap<>(config.env()).forEach((name, value) -> parts.addAll(List.of(name, value)));
    return of(parts);
  }

  /** Digests a list, so that no other list gives the same input. */
  public static String of(List<String> parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (String part : parts) {
        digest.update((part.length() + ":" + part).getBytes(UTF_8));
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
