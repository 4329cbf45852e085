package dev.hawser.config;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands the variables of one entry, once, and collects those that have no value. */
final class Variables {
  private static final Pattern BRACED =
      Pattern.compile(
          "\\$\\{(?:(?<kind>[A-Za-z]+):(?!-))?(?<name>[A-Za-z_/][\\w.()-]*+)(?::-(?<default>[^}]*+))?}");
  private static final Pattern BRACED_OR_BARE =
      Pattern.compile(BRACED.pattern() + "|\\$(?<bare>[A-Za-z_]\\w*+)");

  final Set<String> missing = new LinkedHashSet<>();
  private final Map<String, String> environment;
  private final Function<String, Optional<String>> inputs;
  private final Path workspace;
  private final boolean bare;

  Variables(
      Map<String, String> environment,
      Function<String, Optional<String>> inputs,
      Path workspace,
      Dialect dialect) {
    this.environment = environment;
    this.inputs = inputs;
    this.workspace = workspace;
    bare = dialect == Dialect.GEMINI;
  }

  /** Returns whether a text is nothing but a reference, which holds no secret itself. */
  static boolean isOnlyReference(String text) {
    Matcher reference = BRACED.matcher(text.replaceFirst("^(Bearer|Basic) ", ""));
    return reference.matches() && reference.group("default") == null;
  }

  static boolean hasMalformedReference(String text) {
    return BRACED.matcher(text).replaceAll("").contains("${");
  }

  String expand(String text) {
    return expand(text, Set.of());
  }

  /**
   * Expands a path or an argument: its variables, except those that are left for the child, and a
   * leading tilde.
   */
  String expandPath(String text, Set<String> leftForChild) {
    return text.matches("(?s)~([/\\\\].*)?")
        ? UserFolders.home(environment) + expand(text.substring(1), leftForChild)
        : expand(text, leftForChild);
  }

  private String expand(String text, Set<String> leftForChild) {
    Matcher reference = (bare ? BRACED_OR_BARE : BRACED).matcher(text);
    StringBuilder expanded = new StringBuilder();
    while (reference.find()) {
      String name =
          Objects.requireNonNullElseGet(reference.group("name"), () -> reference.group("bare"));
      String kind = requireNonNullElse(reference.group("kind"), "");
      String fallback = reference.group("default");
      Optional<String> value =
          kind.isEmpty() && leftForChild.contains(name)
              ? Optional.of(reference.group())
              : valueOf(kind, name)
                  .filter(found -> fallback == null || !found.isEmpty())
                  .or(() -> Optional.ofNullable(fallback));
      if (value.isEmpty()) {
        missing.add(kind.isEmpty() || kind.equals("env") ? name : kind + ":" + name);
      }
      reference.appendReplacement(expanded, Matcher.quoteReplacement(value.orElse("")));
    }
    return reference.appendTail(expanded).toString();
  }

  private Optional<String> valueOf(String kind, String name) {
    return switch (kind + ":" + name) {
      case ":workspaceFolder", ":workspaceRoot" -> Optional.of(workspace.toString());
      case ":workspaceFolderBasename" -> Optional.of(Objects.toString(workspace.getFileName(), ""));
      case ":userHome" -> Optional.of(UserFolders.home(environment).toString());
      case ":/", ":pathSeparator" -> Optional.of(File.separator);
      default ->
          kind.equals("input")
              ? inputs.apply(name)
              : Optional.ofNullable(environment.get(name))
                  .filter(value -> kind.isEmpty() || kind.equals("env"));
    };
  }
}
