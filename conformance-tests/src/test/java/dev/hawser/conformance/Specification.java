package dev.hawser.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** The specification's schemas and examples, which are not part of this project. */
final class Specification {
  private Specification() {}

  /** Returns the folder that the property {@code mcp.spec} names, or skips the test. */
  static Path folder() {
    String folder = System.getProperty("mcp.spec");
    Assumptions.assumeTrue(
        folder != null, "Needs the specification's schema folder; name it with -Dmcp.spec");
    assertThat(Path.of(folder)).isDirectory();
    return Path.of(folder);
  }
}
