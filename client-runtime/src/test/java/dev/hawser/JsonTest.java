package dev.hawser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.api.model.Content;
import dev.hawser.api.model.ToolResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class JsonTest {
  record Booking(String berth, Optional<String> note, Instant arrival, List<Integer> crew) {}

  @Test
  void noDigitKeyOrNullIsLostAndOrderIsKept() {
    String text =
        "{\"z\":123456789012345678901234567890,\"y\":0.10000000000000000000001,\"x\":1.50,\"w\":null,\"a\":[null,true],\"b\":1,\"c\":2,\"d\":3,\"e\":4,\"f\":\"é\"}";

    Map<String, Object> parsed = Json.parseObject(text);

    assertThat(Json.write(parsed)).isEqualTo(text);
    assertThat(parsed).containsEntry("w", null).containsEntry("f", "é").doesNotContainKey("g");
  }

  @Test
  void aRepeatedKeyKeepsItsLastValue() {
    assertThat(Json.write(Json.parse("{\"a\":1,\"b\":2,\"a\":3}"))).isEqualTo("{\"a\":3,\"b\":2}");
  }

  @Test
  void valuesCannotBeChanged() {
    Map<String, Object> parsed = Json.parseObject("{\"list\":[1]}");

    assertThatThrownBy(() -> parsed.put("a", 1)).isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(parsed::clear).isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(((List<?>) parsed.get("list"))::clear)
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void aViewCopiesWhatItIsGivenAndKeepsUnknownKinds() {
    List<Object> content =
        new ArrayList<>(
            List.of(Map.of("type", "hologram", "depth", 3), Content.ofText("caption").asMap()));
    ToolResult result = ToolResult.of(Map.of("content", content, "structuredContent", List.of(1)));
    content.clear();

    assertThat(result.text()).isEqualTo("caption");
    assertThat(result.content().get(0).asMap()).containsEntry("depth", 3);
    assertThat(result.structuredContent()).contains(List.of(1));
  }

  @Test
  void recordsGoBothWays() {
    Booking booking =
        new Booking(
            "B4", Optional.of("late"), Instant.parse("2026-03-01T06:00:00Z"), List.of(1, 2));

    String text = Json.write(booking);

    assertThat(text)
        .isEqualTo(
            "{\"berth\":\"B4\",\"note\":\"late\",\"arrival\":\"2026-03-01T06:00:00Z\",\"crew\":[1,2]}");
    assertThat(Json.convert(Json.parse(text.replace("{", "{\"extra\":1,")), Booking.class))
        .isEqualTo(booking);
  }

  @Test
  void whatJsonCannotExpressIsRefusedWithItsCause() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.write(Map.of("x", Double.NaN)))
        .withMessageContaining("NaN");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.write(cycle))
        .withMessageContaining("nesting depth");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.parse("{\"a\":\n}"))
        .withMessageContaining("line 2, column 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Json.parse("1 2"))
        .withMessageContaining("more text");
    assertThatIllegalArgumentException().isThrownBy(() -> Json.parse(""));
  }
}
