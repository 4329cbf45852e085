package dev.hawser.conformance.internal.checks;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Reply;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prompts, and the completion of arguments. */
final class PromptChecks {
  private PromptChecks() {}

  @Rule(
      id = "prompts.list",
      section = "server/prompts#listing-prompts",
      expects = "A server that declares prompts answers prompts/list with an array of objects.",
      mend = "Return {\"prompts\":[...]}, even if it is empty.")
  static void promptsList(Probe probe) {
    Listing.judged(probe, Listing.Kind.PROMPTS).expectArrays();
  }

  @Rule(
      id = "prompts.shape",
      section = "server/prompts#prompt",
      expects =
          "Each prompt and each of its arguments has a name, and their optional members have the correct types.",
      mend = "Add what is missing, and leave out a member that has no value.")
  static void promptsShape(Probe probe) {
    for (Shape prompt : prompts(probe)) {
      Contents.described(prompt.needs(String.class, "name"));
      prompt
          .objects("arguments")
          .forEach(
              argument ->
                  argument
                      .needs(String.class, "name")
                      .may(String.class, "description")
                      .may(Boolean.class, "required"));
    }
  }

  @Rule(
      id = "prompts.messages",
      section = "server/prompts#promptmessage",
      expects =
          "A prompt has messages, each from the user or the assistant and with one block of content.",
      mend = "Use no other role, and make content an object with a type.")
  static void promptsMessages(Probe probe) {
    List<Reply> replies =
        prompts(probe).stream()
            .limit(5)
            .map(
                prompt ->
                    probe.ask(
                        "prompts/get",
                        Map.of(
                            "name",
                            name(prompt),
                            "arguments",
                            required(prompt).stream()
                                .distinct()
                                .collect(Collectors.toMap(argument -> argument, argument -> "1")))))
            .toList();
    for (Shape result : Samples.complete(replies, "prompt")) {
      for (Shape message :
          result
              .needs(List.class, "messages")
              .may(String.class, "description")
              .objects("messages")) {
        message.expect(
            message.text("role").matches("user|assistant"),
            "role",
            "is neither user nor assistant");
        Contents.block(
            message.needs(JsonObject.class, "content").object("content"), probe.revision());
      }
    }
  }

  @Rule(
      id = "prompts.unknown",
      level = Level.SHOULD,
      section = "server/prompts#error-handling",
      expects = "An unknown prompt gets error -32602.",
      mend = "Answer with invalid params.")
  static void promptsUnknown(Probe probe) {
    probe.require("prompts");
    probe.ask("prompts/get", Map.of("name", Samples.UNKNOWN)).expectError(-32602);
  }

  @Rule(
      id = "prompts.missing-argument",
      level = Level.SHOULD,
      section = "server/prompts#error-handling",
      expects = "A prompts/get that omits a required argument gets error -32602.",
      mend = "Check the arguments, and answer with invalid params.")
  static void promptsMissingArgument(Probe probe) {
    Shape prompt =
        Verdict.some(
                prompts(probe).stream().filter(each -> !required(each).isEmpty()),
                "no prompt has a required argument")
            .get(0);
    probe
        .ask("prompts/get", Map.of("name", name(prompt), "arguments", Map.of()))
        .expectError(-32602);
  }

  @Rule(
      id = "completion.result",
      section = "server/utilities/completion#completion-results",
      expects = "A server that declares completions answers with at most 100 strings as values.",
      mend = "Return {\"completion\":{\"values\":[...]}}, and set hasMore for the rest.")
  static void completionResult(Probe probe) {
    probe.require("completions");
    Stream<Reply> ofPrompts =
        Samples.ifAny(() -> prompts(probe)).stream()
            .flatMap(
                prompt ->
                    prompt.elements("arguments").stream()
                        .limit(1)
                        .map(
                            argument ->
                                complete(
                                    probe,
                                    Map.of("type", "ref/prompt", "name", name(prompt)),
                                    name(argument))));
    Stream<Reply> ofTemplates =
        Samples.ifAny(() -> Listing.items(probe, Listing.Kind.TEMPLATES)).stream()
            .map(template -> String.valueOf(template.json().get("uriTemplate")))
            .map(
                uri ->
                    complete(
                        probe,
                        Map.of("type", "ref/resource", "uri", uri),
                        uri.replaceFirst("(?s)[^{]*\\{\\W?(\\w*).*", "$1")));
    List<Reply> replies =
        Verdict.some(
            Stream.concat(ofPrompts.limit(3), ofTemplates.limit(2)),
            "it has no argument to complete");
    replies.forEach(
        reply -> reply.expect(reply.code() != -32601, "it does not know completion/complete"));
    for (Shape result : Samples.complete(replies, "completion")) {
      Shape completion =
          result
              .needs(JsonObject.class, "completion")
              .object("completion")
              .needs(List.class, "values")
              .may(Number.class, "total")
              .may(Boolean.class, "hasMore");
      List<String> values = completion.json().elements("values", String.class);
      completion.expect(
          values.equals(completion.json().get("values")) && values.size() <= 100,
          "values",
          "is not at most 100 strings");
    }
  }

  @Rule(
      id = "completion.unknown-prompt",
      level = Level.SHOULD,
      section = "server/utilities/completion#error-handling",
      expects = "Completing an argument of an unknown prompt gets error -32602.",
      mend = "Answer with invalid params.")
  static void completionUnknownPrompt(Probe probe) {
    probe.require("completions");
    probe.require("prompts");
    complete(probe, Map.of("type", "ref/prompt", "name", Samples.UNKNOWN), "argument")
        .expectError(-32602);
  }

  private static Reply complete(Probe probe, Map<String, String> reference, String argument) {
    return probe.ask(
        "completion/complete",
        Map.of("ref", reference, "argument", Map.of("name", argument, "value", "")));
  }

  private static List<Shape> prompts(Probe probe) {
    return Listing.items(probe, Listing.Kind.PROMPTS);
  }

  private static List<String> required(Shape prompt) {
    return prompt.elements("arguments").stream()
        .filter(argument -> argument.json().isTrue("required"))
        .map(PromptChecks::name)
        .toList();
  }

  private static String name(Shape item) {
    return String.valueOf(item.json().get("name"));
  }
}
