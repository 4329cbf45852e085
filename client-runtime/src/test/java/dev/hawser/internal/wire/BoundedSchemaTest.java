package dev.hawser.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class BoundedSchemaTest {
  @Test
  void onlyASmallValueUnderASmallPlainSchemaIsTrivial() throws BoundedSchema.Unusable {
    BoundedSchema plain = new BoundedSchema(Map.of("type", "object"));
    Predicate<Object> trivial = plain::isTrivialFor;

    assertThat(trivial)
        .accepts(Map.of("a", List.of(1, "b")))
        .rejects(
            "a".repeat(5000),
            Collections.nCopies(5, BigInteger.TEN.pow(999)),
            Collections.nCopies(5, new BigDecimal("0." + "1".repeat(999))),
            Collections.nCopies(Integer.MAX_VALUE, 1));
    for (Map<String, ?> schema :
        List.<Map<String, ?>>of(
            Map.of("items", Map.of("$ref", "#")),
            Map.of("pattern", "a"),
            Map.of("enum", Collections.nCopies(5000, 1)))) {
      assertThat(new BoundedSchema(schema).isTrivialFor("a")).as("%s", schema.keySet()).isFalse();
    }
  }

  public record Batch(List<Integer> items) {}

  @Test
  void aLargeBeanUnderAPlainSchemaIsStillGivenUp() throws BoundedSchema.Unusable {
    BoundedSchema schema =
        new BoundedSchema(
            Map.of(
                "properties",
                Map.of(
                    "items",
                    Map.of(
                        "items",
                        Map.of("allOf", Collections.nCopies(700, Map.of("minimum", 0)))))));
    Batch batch = new Batch(Collections.nCopies(2_000_000, 1));

    assertThatThrownBy(() -> schema.mismatch(batch, () -> false)).hasMessage("it is too much work");
  }
}
