package dev.hawser.api;

import java.util.List;

/**
 * The difference between two catalogues. Tools and prompts are named by name, resources by URI,
 * templates by URI template.
 */
public interface CatalogChange {
  /** Returns the catalogue before the change. */
  Catalog previous();

  /** Returns the catalogue after it. */
  Catalog current();

  /** Returns the items that are new. */
  List<String> added(ListKind list);

  /** Returns the items that are gone. */
  List<String> removed(ListKind list);

  /** Returns the items that kept their name but not their definition. */
  List<String> changed(ListKind list);
}
