package dev.hawser.conformance.internal.checks;

import static java.util.Objects.requireNonNull;

import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.report.Level;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The pages of lists, and how long they may be kept. */
final class PagingChecks {
  private PagingChecks() {}

  @Rule(
      id = "pagination.cursor-type",
      section = "server/utilities/pagination#response-format",
      expects = "A nextCursor is a string.",
      mend = "Leave nextCursor out of the last page, rather than send null.")
  static void paginationCursorType(Probe probe) {
    Verdict.some(
            lists(probe).stream()
                .flatMap(list -> list.results().stream())
                .filter(page -> page.has("nextCursor")),
            "no list has a nextCursor")
        .forEach(page -> page.may(String.class, "nextCursor"));
  }

  @Rule(
      id = "pagination.ends",
      level = Level.SHOULD,
      section = "server/utilities/pagination#implementation-guidelines",
      expects = "Following the cursors leads to a last page.",
      mend = "Heed the cursor, and give none with the last page.")
  static void paginationEnds(Probe probe) {
    for (Listing list : paged(probe)) {
      list.last().expect(list.end() != Listing.End.REPEATED, "the same cursor came twice");
      list.last()
          .expect(
              list.end() != Listing.End.REFUSED,
              "it answered its own cursor with " + list.last().outcome());
      Verdict.skipUnless(
          list.end() == null,
          list.kind().method + " has more than " + list.pages().size() + " pages");
    }
  }

  @Rule(
      id = "pagination.no-overlap",
      level = Level.SHOULD,
      section = "server/utilities/pagination#implementation-guidelines",
      expects = "No item is on two pages.",
      mend = "Make cursors stable, so that each page starts after the last.")
  static void paginationNoOverlap(Probe probe) {
    for (Listing list :
        Verdict.some(
            comparable(probe).stream().filter(each -> each.end() != Listing.End.REPEATED),
            "its cursors repeat")) {
      Set<Object> earlier = new HashSet<>();
      for (Shape page : list.results()) {
        List<Shape> items = page.elements(list.kind().member);
        items.forEach(
            item ->
                item.expect(
                    !earlier.contains(item.json()), list.kind().key, "was on an earlier page"));
        items.forEach(item -> earlier.add(item.json()));
      }
    }
  }

  @Rule(
      id = "pagination.invalid-cursor",
      level = Level.SHOULD,
      section = "server/utilities/pagination#error-handling",
      expects = "A request with a cursor that the server never issued gets error -32602.",
      mend = "Check the cursor, and answer with invalid params.")
  static void paginationInvalidCursor(Probe probe) {
    probe
        .ask(lists(probe).get(0).kind().method, Map.of("cursor", Samples.UNKNOWN))
        .expectError(-32602);
  }

  @Rule(
      id = "caching.ttl",
      revisions = Span.STATELESS,
      section = "server/utilities/caching#cacheable-results",
      expects = "The results of server/discover, lists and reads have a ttlMs of 0 or more.",
      mend = "Add ttlMs; 0 means that the result is not to be kept.")
  static void cachingTtl(Probe probe) {
    for (Shape result : cacheable(probe)) {
      result.expect(
          requireNonNull(result.needs(Number.class, "ttlMs").json().number("ttlMs")).doubleValue()
              >= 0,
          "ttlMs",
          "is negative");
    }
  }

  @Rule(
      id = "caching.scope",
      revisions = Span.STATELESS,
      section = "server/utilities/caching#cache-scope-field",
      expects =
          "The results of server/discover, lists and reads have a cacheScope of public or private.",
      mend = "Add cacheScope; use private for anything that depends on the caller.")
  static void cachingScope(Probe probe) {
    cacheable(probe)
        .forEach(
            result ->
                result.expect(
                    result.text("cacheScope").matches("public|private"),
                    "cacheScope",
                    "is neither public nor private"));
  }

  @Rule(
      id = "caching.one-scope",
      revisions = Span.STATELESS,
      section = "server/utilities/caching#interaction-with-pagination",
      expects = "All the pages of a list have the same cacheScope.",
      mend = "Choose the scope for the list, and not for the page.")
  static void cachingOneScope(Probe probe) {
    for (Listing list :
        Verdict.some(
            comparable(probe).stream()
                .filter(each -> each.results().stream().anyMatch(page -> page.has("cacheScope"))),
            "no page has a cacheScope")) {
      Object first = list.results().get(0).json().get("cacheScope");
      list.results()
          .forEach(
              page ->
                  page.expect(
                      Objects.equals(first, page.json().get("cacheScope")),
                      "cacheScope",
                      "is not the first page's " + first));
    }
  }

  private static List<Shape> cacheable(Probe probe) {
    return Stream.of(
            List.of(probe.greeting().result()),
            Listing.all(probe).stream().flatMap(list -> list.results().stream()).toList(),
            Samples.ifAny(() -> Samples.complete(Samples.reads(probe, false), "read")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Listing> lists(Probe probe) {
    return Verdict.some(Listing.all(probe).stream(), "it has no list");
  }

  private static List<Listing> comparable(Probe probe) {
    return Verdict.some(
        paged(probe).stream().filter(list -> list.results().size() > 1),
        "no second page could be read");
  }

  private static List<Listing> paged(Probe probe) {
    return Verdict.some(
        lists(probe).stream().filter(list -> list.pages().size() > 1), "no list has a second page");
  }
}
