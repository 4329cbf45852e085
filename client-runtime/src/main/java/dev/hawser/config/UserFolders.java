package dev.hawser.config;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Where a user's files go on this platform: by XDG on Linux, and by the system's convention on
 * macOS and Windows unless XDG's variables are set.
 */
final class UserFolders {
  private UserFolders() {}

  /**
   * Returns the folder of what Hawser remembers, such as tokens and approvals. It may not exist
   * yet.
   */
  static Path state(Map<String, String> environment) {
    return folder(environment, "XDG_STATE_HOME", ".local/state", "LOCALAPPDATA");
  }

  /** Returns the folder of the user's own configuration. It may not exist yet. */
  static Path config(Map<String, String> environment) {
    return folder(environment, "XDG_CONFIG_HOME", ".config", "APPDATA");
  }

  /**
   * Returns the folder of an administrator's configuration. No variable moves it, since a user
   * could set one.
   */
  static Path managed() {
    String system = System.getProperty("os.name", "");
    return Path.of(
        system.startsWith("Windows")
            ? "C:\\Program Files\\hawser"
            : system.startsWith("Mac") ? "/Library/Application Support/hawser" : "/etc/hawser");
  }

  static Path home(Map<String, String> environment) {
    return absolute(environment, "HOME").orElseGet(() -> Path.of(System.getProperty("user.home")));
  }

  private static Path folder(
      Map<String, String> environment, String xdg, String underHome, String onWindows) {
    String system = System.getProperty("os.name", "");
    return absolute(environment, xdg)
        .or(() -> absolute(environment, onWindows).filter(folder -> system.startsWith("Windows")))
        .orElseGet(
            () ->
                home(environment)
                    .resolve(system.startsWith("Mac") ? "Library/Application Support" : underHome))
        .resolve("hawser");
  }

  /** XDG says that a relative path is to be ignored. */
  private static Optional<Path> absolute(Map<String, String> environment, String variable) {
    return Optional.ofNullable(environment.get(variable)).map(Path::of).filter(Path::isAbsolute);
  }
}
