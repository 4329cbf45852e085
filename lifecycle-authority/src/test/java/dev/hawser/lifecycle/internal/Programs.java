package dev.hawser.lifecycle.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds the programs that some tests need. */
public final class Programs {
  private static final AtomicInteger PORTS =
      new AtomicInteger((int) (ProcessHandle.current().pid() % 1000));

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
    assume(found.isPresent(), "This test needs " + name + ", which is not on the PATH");
    return found.get();
  }

  /** Skips the test if something that it needs is missing, or with {@code CI=true} fails it. */
  public static void assume(boolean present, String why) {
    if (!present && "true".equals(System.getenv("CI"))) {
      throw new AssertionError(why);
    }
    Assumptions.assumeTrue(present, why);
  }

  /** Returns the command line of a main class on the tests' class path. */
  public static List<String> java(Class<?> main, String... arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Dorg.sqlite.tmpdir=target",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()),
            Stream.of(arguments))
        .toList();
  }

  /** Runs a command to its end, and returns its output. If it fails, so does the test. */
  public static String run(Path directory, List<String> command)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s%n%s", command, output).isZero();
    return output;
  }

  /**
   * Returns a loopback port that was free a moment ago. It is below those that the system hands
   * out, and in a range of this test JVM's own, so that no test beside it takes the port meanwhile.
   */
  public static int freePort() throws IOException {
    int first = 20_000 + 1000 * Integer.getInteger("test.fork", 0);
    for (int tries = 0; tries < 1000; tries++) {
      try (ServerSocket socket =
          new ServerSocket(
              first + PORTS.getAndIncrement() % 1000, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next may be free.
      }
    }
    throw new BindException("No port is free from " + first);
  }
}
