package dev.hawser.api;

/** The lists that a server offers. */
public enum ListKind {
  /** The answer to {@code tools/list}. */
  TOOLS,
  /** The answer to {@code resources/list}. */
  RESOURCES,
  /** The answer to {@code resources/templates/list}. */
  RESOURCE_TEMPLATES,
  /** The answer to {@code prompts/list}. */
  PROMPTS
}
