package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.api.Limits;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageCodecTest {
  private final MessageDecoder decoder =
      new MessageDecoder(
          Limits.builder().maxJsonDepth(5).maxJsonValues(20).build(), Framing.FAULTS);

  @Test
  void aBomAndACarriageReturnAreAccepted() {
    assertThat(decode("\uFEFF{'jsonrpc':'2.0','id':1,'result':{'a':'é中'}}\r"))
        .containsExactly(new Message.Result(1, JsonValues.object("a", "é中")));
  }

  @Test
  void aBatchIsSplit() {
    assertThat(
            decode(
                "[{'jsonrpc':'2.0','id':1,'result':{}},{'jsonrpc':'2.0','method':'m'},{'jsonrpc':'2.0','id':'x','method':'ping'}]"))
        .containsExactly(
            new Message.Result(1, JsonObject.EMPTY),
            new Message.Notification("m", JsonObject.EMPTY),
            new Message.Request("x", "ping", JsonObject.EMPTY));
  }

  @Test
  void nullIsAbsent() {
    assertThat(decode("{'jsonrpc':'2.0','id':1,'error':null,'result':{}}"))
        .containsExactly(new Message.Result(1, JsonObject.EMPTY));
    assertThat(decode("{'jsonrpc':'2.0','id':null,'method':'m','params':null}"))
        .containsExactly(new Message.Notification("m", JsonObject.EMPTY));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "ready",
        "42",
        "[]",
        "[1]",
        "{}",
        "{'id':1,'result':{}}",
        "{'jsonrpc':'2.0','id':1}",
        "{'jsonrpc':'2.0','method':'m'} trailing",
        "{'a':1e99999999999}"
      })
  void whatIsNoMessageIsGarbageWithNoId(String frame) {
    assertThat(decode(frame))
        .singleElement()
        .isInstanceOfSatisfying(
            Message.Garbage.class, garbage -> assertThat(garbage.id()).isNull());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'jsonrpc':'2.0','id':7,'result':{'cut",
        "{'jsonrpc':'2.0','id':7,'result':[]}",
        "{'jsonrpc':'2.0','id':7,'error':'boom'}"
      })
  void aBrokenReplyKeepsItsId(String frame) {
    assertThat(decode(frame))
        .singleElement()
        .isInstanceOfSatisfying(
            Message.Garbage.class, garbage -> assertThat(garbage.id()).isEqualTo(7));
  }

  @Test
  void depthAndCountAreLimitedByName() {
    assertThat(decode("{'jsonrpc':'2.0','id':1,'result':{'a':[[[]]]}}").get(0))
        .isInstanceOf(Message.Result.class);
    assertThatThrownBy(() -> decode("{'jsonrpc':'2.0','id':1,'result':{'a':[[[[]]]]}}"))
        .hasMessageContaining("maxJsonDepth (5)");
    assertThatThrownBy(
            () -> decode("{'jsonrpc':'2.0','id':1,'result':{'a':[" + "0,".repeat(20) + "0]}}"))
        .hasMessageContaining("maxJsonValues (20)");
  }

  @Test
  void onlyOurOwnKindOfIdIsMatched() {
    assertThat(Stream.of(5, 5L, "5", new BigDecimal("5.0")).map(Message::ownId)).containsOnly(5L);
    assertThat(
            Stream.of(
                    "05",
                    "5x",
                    new BigDecimal("5.5"),
                    null,
                    true,
                    new BigInteger("18446744073709551621"))
                .map(Message::ownId))
        .containsOnly(0L);
  }

  @Test
  void aRequestIsValidJsonWithEveryMixOfItsParts() {
    for (int mix = 0; mix < 16; mix++) {
      Map<String, Object> members = (mix & 1) == 0 ? Map.of() : Map.of("uri", "{é\n");
      Map<String, Object> callers = (mix & 2) == 0 ? Map.of() : Map.of("trace", 1);
      Map<String, Object> eras = (mix & 4) == 0 ? Map.of() : Map.of("era", Map.of());
      boolean progress = (mix & 8) != 0;
      Map<String, Object> meta = new HashMap<>(callers);
      meta.putAll(eras);
      meta.putAll(progress ? Map.of("progressToken", 12) : Map.of());
      Map<String, Object> params = new HashMap<>(members);
      params.putAll(meta.isEmpty() ? Map.of() : Map.of("_meta", meta));

      byte[] request =
          MessageEncoder.request(
              12, "a/\"b", Params.of(members, callers), JsonWriter.write(eras), progress);

      assertThat(JsonReader.parse(request))
          .isEqualTo(Map.of("jsonrpc", "2.0", "id", 12, "method", "a/\"b", "params", params));
    }
  }

  @Test
  void aCallerCannotReplaceTheProgressToken() {
    byte[] request =
        MessageEncoder.request(
            3,
            "m",
            Params.of(Map.of("_meta", Map.of("progressToken", "mine"))),
            JsonWriter.write(Map.of()),
            true);

    assertThat(new String(request, UTF_8))
        .endsWith("\"params\":{\"_meta\":{\"progressToken\":3}}}");
  }

  private List<Message> decode(String frame) {
    byte[] bytes = frame.replace('\'', '"').getBytes(UTF_8);
    return decoder.decode(bytes, 0, bytes.length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain\n", "é\"\\", "a😀", "中\0"})
  void aLongTextComesWholeAcrossTheParsersSegments(String unit) {
    List<String> texts = List.of(unit.repeat(100_000), "", unit, "x" + unit.repeat(9_000));

    assertThat(JsonReader.parse(JsonWriter.write(texts))).isEqualTo(texts);
  }
}
