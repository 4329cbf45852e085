package dev.hawser.lifecycle.internal.store;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * Identifies a process for good, since a pid alone is reused.
 *
 * @param startedAtMillis 0 if the platform does not tell; such an id matches no process
 */
public record ProcessId(String host, long pid, long startedAtMillis) {
  public static ProcessId current() {
    return of(ProcessHandle.current());
  }

  public static ProcessId of(ProcessHandle process) {
    return new ProcessId(LocalHost.NAME, process.pid(), startOf(process));
  }

  /** Returns the process if it runs on this host, and both its pid and its start time match. */
  public Optional<ProcessHandle> find() {
    return isCheckable()
        ? ProcessHandle.of(pid).filter(process -> startOf(process) == startedAtMillis)
        : Optional.empty();
  }

  /** Returns whether the process has certainly ended, which is never known of another host's. */
  public boolean isDead() {
    return isCheckable() && find().isEmpty();
  }

  private boolean isCheckable() {
    return startedAtMillis != 0 && host.equals(LocalHost.NAME);
  }

  private static long startOf(ProcessHandle process) {
    return process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
  }

  private static final class LocalHost {
    static final String NAME = find();

    /** Asks the kernel first, because {@link InetAddress#getLocalHost} may wait seconds for DNS. */
    private static String find() {
      Path kernel = Path.of("/proc/sys/kernel/hostname");
      try {
        return Files.isReadable(kernel)
            ? Files.readString(kernel).strip()
            : InetAddress.getLocalHost().getHostName();
      } catch (IOException e) {
        // A name that no other process shares, so that none takes this one for its neighbour.
        return "unknown-" + UUID.randomUUID();
      }
    }
  }
}
