package dev.hawser.conformance;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** The specification's schemas and examples, which are not part of this project. */
final class Specification {
  private Specification() {}

  /** Returns the folder that the property {@code mcp.spec} names, or skips the test. */
  static Path folder() {
    Path folder = Path.of(System.getProperty("mcp.spec", "../../shared/spec"));
    Assumptions.assumeTrue(
        Files.isDirectory(folder),
        "Needs the specification's schema folder; name it with -Dmcp.spec");
    return folder;
  }
}
