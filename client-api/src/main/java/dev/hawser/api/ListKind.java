package dev.hawser.api;

/** The lists that a server offers. */
public enum ListKind {
  TOOLS,
  RESOURCES,
  RESOURCE_TEMPLATES,
  PROMPTS
}
