package dev.hawser.cli;

import dev.hawser.api.model.Content;
import dev.hawser.api.model.ResourceContents;

/** Content as a person reads it. What is not text is described in brackets. */
final class ContentText {
  private ContentText() {}

  static String of(Content content) {
    return content
        .text()
        .or(() -> content.resource().map(ContentText::of))
        .or(() -> content.link().map(link -> "[link to " + link.uri() + "]"))
        .orElseGet(
            () ->
                "["
                    + content.type()
                    + content.mimeType().map(type -> " " + type).orElse("")
                    + "; use --json for its data]");
  }

  static String of(ResourceContents contents) {
    return contents
        .text()
        .orElseGet(
            () ->
                "["
                    + contents.mimeType().orElse("binary")
                    + " from "
                    + contents.uri()
                    + "; use --json for its data]");
  }
}
