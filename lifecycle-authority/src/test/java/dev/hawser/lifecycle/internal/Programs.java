package dev.hawser.lifecycle.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds the programs that some tests need. */
public final class Programs {
  private Programs() {}

  /**
   * Returns the program from PATH or the extra folders. Without it the test is skipped, or with
   * {@code CI=true} fails.
   */
  public static Path require(String name, Path... extraFolders) {
    Optional<Path> found =
        Stream.concat(
                Arrays.stream(System.getenv("PATH").split(File.pathSeparator)).map(Path::of),
                Arrays.stream(extraFolders))
            .map(folder -> folder.resolve(name))
            .filter(Files::isExecutable)
            .findFirst();
    String why = "This test needs " + name + ", which is not on the PATH";
    if (found.isEmpty() && "true".equals(System.getenv("CI"))) {
      throw new AssertionError(why);
    }
    Assumptions.assumeTrue(found.isPresent(), why);
    return found.get();
  }

  /** Runs a command to its end, and fails with its output if it does. */
  public static void run(Path directory, List<String> command)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s%n%s", command, output).isZero();
  }

  /** Returns a loopback port that was free a moment ago. */
  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
