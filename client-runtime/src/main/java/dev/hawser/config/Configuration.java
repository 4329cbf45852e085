package dev.hawser.config;

import dev.hawser.api.McpClient;
import dev.hawser.api.McpException;
import dev.hawser.api.ServerConfig;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** What the files held when they were loaded. Immutable. */
public final class Configuration {
  private final List<ServerEntry> entries;
  private final List<String> warnings;

  Configuration(List<ServerEntry> entries, List<String> warnings) {
    this.entries = List.copyOf(entries);
    this.warnings = List.copyOf(warnings);
  }

  /**
   * Returns the entry that won for each name, and the project's entries that were passed over for
   * want of approval.
   */
  public List<ServerEntry> entries() {
    return entries;
  }

  /** Finds the entry that won for a name, or else one that was passed over. */
  public Optional<ServerEntry> entry(String name) {
    return entries.stream()
        .filter(entry -> entry.name().equals(name))
        .reduce((passedOver, winner) -> winner);
  }

  /** Returns the servers of the usable entries, the disabled ones too. */
  public List<ServerConfig> servers() {
    return entries.stream().flatMap(entry -> entry.config().stream()).toList();
  }

  /**
   * Returns what the user should know, the entries that cannot be used included. Each names its
   * file and server, and never a value.
   */
  public List<String> warnings() {
    return warnings;
  }

  /**
   * Adds the servers to a client, where they start in parallel, and logs the warnings. It does not
   * wait.
   */
  public Configuration addTo(McpClient client) {
    replace(new Configuration(List.of(), List.of()), client);
    return this;
  }

  /**
   * Takes the place of the configuration that was added to a client before. Only the servers whose
   * entries or variables have changed are touched.
   *
   * @return the names of those that were added, removed or started afresh
   * @throws McpException {@code INVALID_CONFIG}, before anything is changed, if a new name is that
   *     of a server which the host added itself
   */
  public Set<String> replace(Configuration previous, McpClient client) {
    Map<String, String> before = previous.fingerprints();
    Map<String, String> now = fingerprints();
    now.keySet()
        .forEach(
            name ->
                Mistake.unless(
                    before.containsKey(name) || client.connection(name).isEmpty(),
                    "The client already has a server named '" + name + "'"));
    Set<String> changed =
        Stream.concat(before.keySet().stream(), now.keySet().stream())
            .filter(name -> !Objects.equals(before.get(name), now.get(name)))
            .collect(Collectors.toCollection(TreeSet::new));
    warnings.stream()
        .filter(warning -> !previous.warnings.contains(warning))
        .forEach(LoggerFactory.getLogger(Configuration.class)::warn);
    changed.forEach(client::remove);
    servers().stream().filter(server -> changed.contains(server.name())).forEach(client::add);
    return changed;
  }

  private Map<String, String> fingerprints() {
    return entries.stream()
        .filter(entry -> entry.config().isPresent())
        .collect(Collectors.toMap(ServerEntry::name, entry -> entry.fingerprint));
  }
}
