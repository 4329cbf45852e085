package dev.hawser.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedPatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "^(?!\\.)(?!.*\\.\\.)[a-z.]+@(?:[a-z]+\\.)+[a-z]{2,}$ a.b@c.no a..b@c.no",
        "^(a|b)*?\\1$ abb aba",
        "^[[&|)]+$ [&|) ]",
        "^\\p{L}{2}[^]$ éa! é1!",
        "(?i)^a\\)\\[$ A)[ A)",
        "(?<=x)(?<n>y+) xyy zy"
      })
  void matchesAsTheExpressionSays(String expression, String found, String notFound) {
    assertThat(new BoundedPattern(expression).isFoundIn(found, () -> {})).isTrue();
    assertThat(new BoundedPattern(expression).isFoundIn(notFound, () -> {})).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"(|)", "^?", "(?:){0,9}", "(?=)?", "a*", "()\\1?"})
  void backtrackingCanBeStoppedEvenIfItReadsNothing(String choice) {
    BoundedPattern endless = new BoundedPattern("(?:" + choice.repeat(300) + "){999999}b");

    assertThatThrownBy(
            () ->
                endless.isFoundIn(
                    "a".repeat(30),
                    () -> {
                      throw new IllegalStateException("stopped");
                    }))
        .hasMessage("stopped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\\Q[\\E(|)]", "(?x)#[\n(|)]", "^{2000000000}", "[\\c](|)]"})
  void syntaxThatCouldHideAChoiceIsRefused(String expression) {
    assertThatThrownBy(() -> new BoundedPattern(expression)).hasMessageContaining("not supported");
  }
}
