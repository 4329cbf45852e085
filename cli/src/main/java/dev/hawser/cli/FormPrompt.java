package dev.hawser.cli;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.hawser.Json;
import dev.hawser.api.Handlers;
import dev.hawser.api.model.Elicitation;
import dev.hawser.api.model.ElicitationResult;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Asks the user at the terminal what a server wants to know. One question is open at a time. */
final class FormPrompt {

  private final Terminal terminal;
  private final Lock turn = new ReentrantLock(true);

  private FormPrompt(Terminal terminal) {
    this.terminal = terminal;
  }

  static Handlers handlers(Terminal terminal) {
    FormPrompt prompt = new FormPrompt(terminal);
    return Handlers.builder()
        .formElicitation(
            (server, form) -> prompt.ask(server, form, () -> prompt.fill(form.requestedSchema())))
        .urlElicitation(
            (server, page) ->
                prompt.ask(server, page, () -> prompt.visit(page.url().orElseThrow())))
        .build();
  }

  private CompletionStage<ElicitationResult> ask(
      String server, Elicitation request, Callable<ElicitationResult> dialogue) throws Exception {
    turn.lockInterruptibly();
    try {
      terminal.note(server + " asks: " + request.message());
      return completedFuture(dialogue.call());
    } catch (EOFException e) {
      return completedFuture(ElicitationResult.cancel());
    } finally {
      turn.unlock();
    }
  }

  private ElicitationResult visit(URI page) throws IOException, InterruptedException {
    terminal.note("  " + page.toASCIIString());
    if (!line("Open this page of " + page.getRawAuthority().replaceFirst(".*@", "") + "? [y/N] ")
        .matches("(?i)y(es)?")) {
      return ElicitationResult.decline();
    }
    SignInOptions.tryToOpen(page, terminal);
    line("Press Enter when you have finished there. ");
    return ElicitationResult.accept();
  }

  private ElicitationResult fill(Map<String, @Nullable Object> schema)
      throws IOException, InterruptedException {
    if (line("Answer? [Y/n] ").matches("(?i)no?")) {
      return ElicitationResult.decline();
    }
    while (true) {
      Map<String, Object> content = new LinkedHashMap<>();
      for (FormField field : FormField.allOf(schema)) {
        read(field).ifPresent(value -> content.put(field.name(), value));
      }
      String choice =
          line("Send " + Json.write(content) + "? [Y/n/edit] ").toLowerCase(Locale.ROOT);
      if (choice.matches("|y|yes")) {
        return ElicitationResult.accept(content);
      }
      if (choice.matches("no?")) {
        return ElicitationResult.decline();
      }
    }
  }

  private Optional<Object> read(FormField field) throws IOException, InterruptedException {
    field.help().forEach(help -> terminal.note("  " + help));
    while (true) {
      try {
        return field.parse(line(field.label()));
      } catch (IllegalArgumentException e) {
        terminal.note("  " + e.getMessage());
      }
    }
  }

  private String line(String prompt) throws IOException, InterruptedException {
    return terminal.ask(prompt).orElseThrow(EOFException::new);
  }
}
