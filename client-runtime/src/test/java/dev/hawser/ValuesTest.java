package dev.hawser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.api.CallOptions;
import dev.hawser.api.model.Content;
import dev.hawser.api.model.ResourceContents;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The values of the API that do more than hold what they are given. */
class ValuesTest {
  @Test
  void base64MayBeWrappedOrUnpadded() {
    assertThat(image("AAH+\r\n/w==").data().orElseThrow()).containsExactly(0, 1, 0xFE, 0xFF);
    assertThat(image("AAH+/w").data().orElseThrow()).containsExactly(0, 1, 0xFE, 0xFF);
  }

  @ParameterizedTest
  @ValueSource(strings = {"AAH-_w==", "data:image/png;base64,AAAA", "Not found."})
  void anythingElseIsRefusedAndNotMisread(String text) {
    assertThatThrownBy(image(text)::data).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(ResourceContents.of(Map.of("blob", text))::blob)
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void metaIsAddedToWhatTheOptionsHave() {
    CallOptions first = CallOptions.builder().meta(Map.of("a", 1, "b", 1)).build();

    assertThat(first.toBuilder().meta(Map.of("b", 2)).build().meta())
        .isEqualTo(Map.of("a", 1, "b", 2));
  }

  private static Content image(String data) {
    return Content.of(Map.of("type", "image", "data", data));
  }
}
