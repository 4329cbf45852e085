package dev.hawser.api;

import java.util.List;

/**
 * The difference between two catalogues. Tools and prompts are named by name, resources by URI,
 * templates by URI template.
 */
public interface CatalogChange {
  Catalog previous();

  Catalog current();

  List<String> added(ListKind list);

  List<String> removed(ListKind list);

  /** Returns the items that kept their name but not their definition. */
  List<String> changed(ListKind list);
}
