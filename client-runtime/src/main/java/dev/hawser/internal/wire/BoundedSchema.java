package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.networknt.schema.ExecutionConfig;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.InputFormat;
import com.networknt.schema.OutputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.regex.RegularExpression;
import dev.hawser.api.internal.JsonValues;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JSON Schema from a server, which is 2020-12 unless it names another draft. It loads nothing but
 * the library's own meta-schemas, and gives up before it costs much. Safe for any thread.
 */
public final class BoundedSchema {
  private static final long MAX_SCHEMA_WEIGHT = 2 << 20;
  private static final int MAX_DEPTH = 400;
  private static final int MAX_OPEN_ERRORS = 20_000;
  private static final int MAX_EXPONENT = 300;

  /** Items with colliding hashes make {@code uniqueItems} quadratic within a single step. */
  private static final int MAX_UNIQUE_ITEMS = 10_000;

  private static final Duration MAX_TIME = Duration.ofSeconds(2);
  private static final Pattern META_SCHEMA =
      Pattern.compile(
          "(https?://json-schema\\.org/|classpath:)draft[-/][0-9-]+/(schema|meta/[a-z-]+)#?");

  /** The keywords whose cost the sizes of the schema and the value do not bound. */
  private static final Pattern SUPERLINEAR =
      Pattern.compile(
          "\"(\\$(ref|dynamicRef|recursiveRef)|pattern(Properties)?|uniqueItems|unevaluated\\w+|multipleOf)\":");

  /**
   * The product of weights, such as a schema's ten properties and a value's ten members, that takes
   * some microseconds.
   */
  private static final long MOST_TRIVIAL_WORK = 1 << 22;

  private static final long MOST_TRIVIAL_WEIGHT = 4096;

  private static final ThreadLocal<@Nullable Evaluation> CURRENT = new ThreadLocal<>();

  /** The schema is broken, refers to another document, or is too much work. */
  public static final class Unusable extends Exception {
    private static final long serialVersionUID = 1;

    Unusable(String why) {
      super(why, null, false, false);
    }
  }

  private final Schema schema;
  private final ExecutionConfig findingFirst;
  private final ExecutionConfig findingAll;
  private final int maxItems;

  /** Its weight, if each of its parts is applied at most once to each part of a value. */
  private final long weightIfLinear;

  public BoundedSchema(Map<String, ?> source) throws Unusable {
    if (JsonValues.weigh(source) > MAX_SCHEMA_WEIGHT) {
      throw new Unusable("the schema is too large");
    }
    String text = guarded(() -> toText(source, MAX_UNIQUE_ITEMS));
    weightIfLinear = SUPERLINEAR.matcher(text).find() ? Long.MAX_VALUE : JsonValues.weigh(source);
    maxItems = text.contains("\"uniqueItems\":") ? MAX_UNIQUE_ITEMS : Integer.MAX_VALUE;
    SchemaRegistryConfig config =
        SchemaRegistryConfig.builder()
            .preloadSchema(false)
            .formatAssertionsEnabled(false)
            .locale(Locale.ENGLISH)
            .regularExpressionFactory(BoundedSchema::pattern)
            .build();
    schema =
        guarded(
            () ->
                SchemaRegistry.withDefaultDialect(
                        SpecificationVersion.DRAFT_2020_12,
                        registry ->
                            registry
                                .schemaRegistryConfig(config)
                                .schemaLoader(
                                    loader ->
                                        loader.allow(
                                            iri -> META_SCHEMA.matcher(iri.toString()).matches())))
                    .getSchema(text, InputFormat.JSON));
    findingFirst = configOf(schema, true);
    findingAll = configOf(schema, false);
  }

  private static ExecutionConfig configOf(Schema schema, boolean failFast) {
    ExecutionContext usual = schema.createExecutionContext();
    usual.executionConfig(config -> config.failFast(failFast));
    return usual.getExecutionConfig();
  }

  /** Returns whether checking a value costs about as much as handing it to another thread. */
  public boolean isTrivialFor(@Nullable Object value) {
    return JsonValues.weighsAtMost(
        value, Math.min(MOST_TRIVIAL_WEIGHT, MOST_TRIVIAL_WORK / weightIfLinear));
  }

  /**
   * Returns the first way in which a JSON value does not match, or null.
   *
   * @param unwanted is asked now and then, and stops the work
   */
  public @Nullable String mismatch(@Nullable Object value, BooleanSupplier unwanted)
      throws Unusable {
    List<String> found = mismatches(value, unwanted, true);
    return found.isEmpty() ? null : found.get(0);
  }

  /** Returns the ways in which it does not match, each after the pointer to its place. */
  public List<String> mismatches(
      @Nullable Object value, BooleanSupplier unwanted, boolean firstOnly) throws Unusable {
    String text = guarded(() -> toText(value, maxItems));
    // By its text, since the weight of a bean is not known.
    Evaluation evaluation =
        new Evaluation(firstOnly ? findingFirst : findingAll, !isTrivialFor(text), unwanted);
    CURRENT.set(evaluation);
    try {
      List<?> errors =
          guarded(
              () ->
                  schema.validate(
                      evaluation,
                      text,
                      InputFormat.JSON,
                      OutputFormat.DEFAULT,
                      (ExecutionContext context) -> {}));
      return errors.isEmpty() ? List.of() : errors.stream().map(Object::toString).toList();
    } finally {
      // Far cheaper than remove(), and it holds as little.
      CURRENT.set(null);
    }
  }

  private static <T> T guarded(Supplier<T> step) throws Unusable {
    try {
      return step.get();
    } catch (RuntimeException e) {
      throw new Unusable(requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()));
    } catch (StackOverflowError e) {
      throw new Unusable("it nests too deeply");
    }
  }

  /**
   * The library is given text, since its versions 2 and 3 take the trees of different Jacksons and
   * a host may have either.
   */
  private static String toText(@Nullable Object value, int maxItems) {
    requireCheap(value, maxItems);
    return new String(JsonWriter.write(value), UTF_8);
  }

  private static void requireCheap(@Nullable Object value, int maxItems) {
    if (value instanceof BigDecimal decimal) {
      require(Math.abs((long) decimal.scale()) <= MAX_EXPONENT, "a number's exponent is too large");
    } else if (value instanceof Map<?, ?> members) {
      members.forEach((name, member) -> requireCheap(member, maxItems));
    } else if (value instanceof List<?> items) {
      require(items.size() <= maxItems, "an array is too long");
      items.forEach(item -> requireCheap(item, maxItems));
    }
  }

  private static RegularExpression pattern(String expression) {
    BoundedPattern compiled = new BoundedPattern(expression);
    return text -> compiled.isFoundIn(text, requireNonNull(CURRENT.get())::check);
  }

  private static void require(boolean condition, String complaint) {
    if (!condition) {
      throw new IllegalStateException(complaint);
    }
  }

  /**
   * The library extends the evaluation path for every keyword, which is where the work is counted.
   */
  private static final class Evaluation extends ExecutionContext {
    private final long deadline;

    /** Trivial work is bounded by its size, and reading the clock would be much of it. */
    private final boolean timed;

    private final BooleanSupplier unwanted;

    Evaluation(ExecutionConfig config, boolean timed, BooleanSupplier unwanted) {
      super(config);
      this.timed = timed;
      deadline = timed ? System.nanoTime() + MAX_TIME.toNanos() : 0;
      this.unwanted = unwanted;
    }

    @Override
    public void evaluationPathAddLast(String segment) {
      check();
      super.evaluationPathAddLast(segment);
    }

    void check() {
      require(!unwanted.getAsBoolean(), "it is no longer wanted");
      require(getEvaluationSchema().size() <= MAX_DEPTH, "it nests too deeply");
      require(
          getErrors().size() <= MAX_OPEN_ERRORS && (!timed || System.nanoTime() - deadline < 0),
          "it is too much work");
    }
  }
}
