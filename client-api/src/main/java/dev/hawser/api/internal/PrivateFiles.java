package dev.hawser.api.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Small files that hold secrets, and that several processes change. Symbolic links are followed.
 */
public final class PrivateFiles {
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(60);

  /**
   * Closing any channel of a file drops every lock that the process has on it, so only one thread
   * may have one open.
   */
  private static final Map<Path, Semaphore> IN_THIS_PROCESS = new ConcurrentHashMap<>();

  private PrivateFiles() {}

  /** Reads a whole file; empty if there is none. */
  public static Optional<byte[]> read(Path file, int maxBytes) throws IOException {
    try {
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new IOException(file + " is not a regular file");
      }
      try (InputStream in = Files.newInputStream(file)) {
        byte[] bytes = in.readNBytes(maxBytes + 1);
        if (bytes.length > maxBytes) {
          throw new IOException(file + " is over " + (maxBytes >> 20) + " MiB");
        }
        return Optional.of(bytes);
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /**
   * Replaces a file atomically, with one that only its owner can read.
   *
   * @param keepPermissions whether a file that exists keeps the permissions that it has
   */
  public static void replace(Path file, byte[] content, boolean keepPermissions)
      throws IOException {
    Path target = resolve(file);
    Path draft = Files.createTempFile(target.getParent(), "." + target.getFileName(), ".tmp");
    try {
      try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        Channels.newOutputStream(channel).write(content);
        channel.force(true);
      }
      if (keepPermissions && isPosix(target) && Files.exists(target)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /**
   * Takes one of a file's named locks, against other threads and other processes. It lives in a
   * hidden file beside it.
   */
  public static Closeable lock(Path file, String name) throws IOException {
    Path target = resolve(file);
    Path lockFile = target.resolveSibling("." + target.getFileName() + "." + name + ".lock");
    Semaphore turn = IN_THIS_PROCESS.computeIfAbsent(lockFile, absent -> new Semaphore(1, true));
    try {
      if (!turn.tryAcquire(LOCK_PATIENCE.toSeconds(), SECONDS)) {
        throw busy(lockFile);
      }
      try {
        FileChannel held = lockAgainstProcesses(lockFile);
        return () -> {
          try {
            held.close();
          } finally {
            turn.release();
          }
        };
      } catch (IOException | InterruptedException | RuntimeException e) {
        turn.release();
        throw e;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + lockFile);
    }
  }

  private static FileChannel lockAgainstProcesses(Path lockFile)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + LOCK_PATIENCE.toNanos();
    FileChannel channel =
        FileChannel.open(
            lockFile,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            only(lockFile, "rw-------"));
    try {
      while (channel.tryLock() == null) {
        if (System.nanoTime() - deadline > 0) {
          throw busy(lockFile);
        }
        Thread.sleep(10);
      }
      return channel;
    } catch (IOException | InterruptedException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Returns the real path, making the folders that it lacks. */
  private static Path resolve(Path file) throws IOException {
    Path path = file.toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(path) && links < 40; links++) {
      path = path.resolveSibling(Files.readSymbolicLink(path));
    }
    Path folder = requireNonNullElse(path.getParent(), path);
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, only(folder, "rwx------"));
    }
    return folder.toRealPath().resolve(String.valueOf(path.getFileName()));
  }

  private static FileAttribute<?>[] only(Path path, String mode) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  private static IOException busy(Path lockFile) {
    return new IOException(lockFile + " has been locked for " + LOCK_PATIENCE.toSeconds() + " s");
  }
}
