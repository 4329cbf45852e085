package dev.hawser.internal.transport.stdio;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.base.WakeBatch;
import dev.hawser.internal.transport.Inbound;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.wire.LineFramer;
import dev.hawser.internal.wire.MessageBudget;
import dev.hawser.lifecycle.internal.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A running server process: it reads the output pipes, and reports how the process ended. */
final class Child {

  /**
   * The exit, the end of stdout and the end of stderr come apart by an instant, unless a grandchild
   * holds a pipe.
   */
  private static final Duration STRAGGLERS = Duration.ofMillis(500);

  private static final Duration SLOWEST_CHECK = Duration.ofSeconds(5);

  final Process process;
  final PipeWriter writer;

  private final ServerScope scope;
  private final Processes processes;
  private final Inbound inbound;
  private final ProcessTree tree;
  private final CompletableFuture<Process> exited;
  private final StderrDrain stderr;
  private final CompletableFuture<Void> stdoutEnded = new CompletableFuture<>();

  private final AtomicBoolean ending = new AtomicBoolean();
  private volatile Scheduler.Timer nextCheck = Scheduler.Timer.NONE;
  private volatile boolean stopped;

  /** What the reader is waiting for, if it is. */
  private volatile @Nullable CompletableFuture<Void> room;

  Child(Launcher.Started started, ServerScope scope, Processes processes, Inbound inbound) {
    process = started.process();
    this.scope = scope;
    this.processes = processes;
    this.inbound = inbound;
    tree = started.tree();
    exited = process.onExit().exceptionally(noThread -> process);
    stderr =
        new StderrDrain(
            process.getErrorStream(),
            new ByteTail(scope.limits().stderrTailBytes(), scope.faults().secrets()),
            new StderrLines(scope.config().name(), scope.faults(), scope.diagnostics()),
            processes.polls(),
            processes.pipes());
    writer = new PipeWriter(process.getOutputStream(), processes.pipes(), this::ending);
  }

  void start() {

    processes.pipes().execute(this::readStdout);
    stderr.start();
    exited.thenRun(this::ending);
    checkWriterAfter(Duration.ofMillis(500), null);
  }

  CompletableFuture<Void> stop() {
    stopped = true;
    Optional.ofNullable(room).ifPresent(wait -> wait.complete(null));
    nextCheck.cancel();
    // Once its input has ended it may exit, and its children could no longer be found through it.
    Duration grace = scope.timeouts().stop();
    return processes
        .watcher()
        .scan()
        .thenCompose(scanned -> CompletableFuture.anyOf(exited, processes.watcher().awaitTurn()))
        .thenRun(writer::close)
        .thenCompose(closed -> scope.scheduler().within(grace, exited))
        .thenCompose(over -> processes.watcher().terminate(tree, grace))
        .thenCompose(ended -> scope.scheduler().within(STRAGGLERS, stderr.follow()));
  }

  McpException explain(McpException failure) {
    String tail = stderr.text();
    if (tail.isEmpty() || failure.stderrTail().isPresent()) {
      return failure;
    }
    String summary = stderr.summary();
    return failure.toBuilder()
        .message(failure.getMessage() + (summary.isEmpty() ? "" : Faults.STDERR + summary))
        .stderrTail(tail)
        .build();
  }

  private void readStdout() {
    LineFramer lines = new LineFramer(inbound.assembly(), inbound);
    WakeBatch batch = new WakeBatch(Runnable::run);
    MessageBudget.Account account = inbound.openAccount(this::lose);
    try (InputStream stdout = process.getInputStream()) {
      PipeReader pipe = new PipeReader(stdout);
      while (pipe.next()) {
        batch.run(() -> lines.feed(pipe.chunk(), 0, pipe.length()));
        if (!awaitRoom(account.hold(lines.unfinishedBytes()))) {
          return;
        }
      }
      lines.finish();
    } catch (IOException closed) {
      // The same as its end.
    } catch (RuntimeException | OutOfMemoryError e) {
      lose(scope.faults().unwrap(e));
    } finally {
      account.close();
      stdoutEnded.complete(null);
      ending();
    }
  }

  /** Returns false if the child was stopped while its message had to wait. */
  private boolean awaitRoom(@Nullable CompletableFuture<Void> wait) {
    if (wait == null) {
      return true;
    }
    room = wait;
    // What a child that has exited has left in the pipe is little, and may be the rest of a reply.
    if (!stopped && !ending.get()) {
      wait.join();
    }
    return !stopped;
  }

  /** Reports the end after the replies that were already written have been read. */
  private void ending() {
    if (stopped || !ending.compareAndSet(false, true)) {
      return;
    }
    Optional.ofNullable(room).ifPresent(wait -> wait.complete(null));
    writer.halt();
    CompletableFuture<Void> over = CompletableFuture.allOf(stdoutEnded, stderr.follow(), exited);
    scope.scheduler().within(STRAGGLERS, over).thenRun(() -> lose(howItEnded()));
  }

  private McpException howItEnded() {
    if (process.isAlive()) {
      return scope
          .faults()
          .error(ErrorCode.CONNECTION_LOST, "the server process closed its standard streams");
    }
    int code = process.exitValue();
    return scope
        .faults()
        .of(ErrorCode.CONNECTION_LOST, "the server process exited with code " + code)
        .exitCode(code)
        .build();
  }

  private void lose(McpException cause) {
    writer.halt();
    if (!stopped) {
      inbound.listener().onLost(explain(cause));
    }
  }

  private void checkWriterAfter(Duration delay, @Nullable Outbound wasWriting) {
    nextCheck = processes.polls().schedule(delay, () -> checkWriter(delay, wasWriting));
  }

  private void checkWriter(Duration delay, @Nullable Outbound wasWriting) {
    if (stopped) {
      return;
    }

    Outbound writing = writer.writingInline();
    if (writing != null && writing == wasWriting) {
      lose(
          scope
              .faults()
              .error(
                  ErrorCode.CONNECTION_LOST,
                  "the server process answers requests without reading them"));
    }
    Duration doubled = delay.multipliedBy(2);
    checkWriterAfter(doubled.compareTo(SLOWEST_CHECK) < 0 ? doubled : SLOWEST_CHECK, writing);
  }
}
