package dev.hawser.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.ServerConfig;
import dev.hawser.fixture.Checks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert;

/** A project, a home and an administrator's file, all in one temporary folder. */
final class Project {
  final Path folder;
  final Path home;
  final Path managed;
  final Map<String, String> environment = new HashMap<>();

  Project(Path root) throws IOException {
    folder = Files.createDirectories(root.toRealPath().resolve("project"));
    home = Files.createDirectories(root.toRealPath().resolve("home"));
    managed = root.resolve("managed.json");
    environment.put("HOME", home.toString());
  }

  ConfigFiles.Builder files() {
    return ConfigFiles.builder().project(folder).managedFile(managed).environment(environment);
  }

  /** Writes a file, with each single quote as a double one. */
  Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text.replace('\'', '"'));
  }

  Configuration load(String name, String text) throws IOException {
    return files().file(write(name, text)).build().load();
  }

  /** Loads one entry, named a, from a file whose dialect cannot be told. */
  Configuration loadEntry(String entry) throws IOException {
    return load("servers.json", "{'mcpServers':{'a':" + entry + "}}");
  }

  ServerConfig server(String entry) throws IOException {
    return only(loadEntry(entry));
  }

  static ServerConfig only(Configuration loaded) {
    assertThat(loaded.servers()).as("%s", loaded.warnings()).hasSize(1);
    return loaded.servers().get(0);
  }

  String problem(String entry) throws IOException {
    Configuration loaded = loadEntry(entry);
    assertThat(loaded.servers()).isEmpty();
    return loaded.entry("a").orElseThrow().problem().orElseThrow();
  }

  static String refusal(ThrowableAssert.ThrowingCallable action) {
    return Checks.fails(ErrorCode.INVALID_CONFIG, Delivery.NOT_SENT, action).getMessage();
  }
}
