package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.api.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class FramerLimitsTest {
  @Test
  void aMessageOfExactlyTheLimitPassesAndOneByteMoreFailsBeforeItsEnd() {
    assertThat(Framing.lines("12345\n123456".getBytes(UTF_8), List.of(2), 5))
        .containsExactly("12345", "LIMIT");
    assertThat(Framing.events("data: 12\ndata: 45\n\ndata: 123456".getBytes(UTF_8), List.of(2), 5))
        .startsWith("message=12\n45", "LIMIT");
  }

  @Test
  void commentsAndUnknownFieldsAreNotHeld() {
    String stream = ":" + "x".repeat(1000) + "\n" + "y".repeat(1000) + "\ndata: ok\n\n";

    assertThat(Framing.events(stream.getBytes(UTF_8), List.of(7), 5)).startsWith("message=ok");
  }

  @Test
  void unfinishedMessagesShareOneBudgetAndGiveItBack() {
    Assembly assembly = new Assembly(Limits.builder().maxAssemblyBytes(10).build(), Framing.FAULTS);
    FrameBuffer first = assembly.newBuffer();
    FrameBuffer second = assembly.newBuffer();
    first.append(new byte[6], 0, 6);

    assertThatThrownBy(() -> second.append(new byte[6], 0, 6))
        .hasMessageContaining("maxAssemblyBytes");

    first.clear();
    second.append(new byte[10], 0, 10);
    second.drainTo((bytes, offset, length) -> assertThat(length).isEqualTo(10));
  }

  @Test
  void aLargeEventInSmallChunksComesOutWhole() {
    String data = "x".repeat(8 << 20);

    assertThat(
            Framing.events(("data: " + data + "\r\n\r\n").getBytes(UTF_8), List.of(16), 16 << 20)
                .get(0))
        .isEqualTo("message=" + data);
  }

  @Test
  void aLargeFrameIsUntouchedWhileItsSinkRunsAndItsArrayThenServesTheNext() {
    Assembly assembly = new Assembly(Limits.defaults(), Framing.FAULTS);
    byte[] ones = "1".repeat(200_000).getBytes(UTF_8);
    byte[] twos = "2".repeat(100_000).getBytes(UTF_8);
    List<byte[]> arrays = new ArrayList<>();
    FrameBuffer first = assembly.newBuffer();
    FrameBuffer later = assembly.newBuffer();

    first.append(ones, 0, ones.length);
    first.drainTo(
        (bytes, offset, length) -> {
          assembly.newBuffer().append(twos, 0, twos.length);
          assertThat(Arrays.copyOf(bytes, length)).isEqualTo(ones);
          arrays.add(bytes);
        });
    later.append(twos, 0, 10);
    later.append(twos, 10, twos.length - 10);
    later.drainTo(
        (bytes, offset, length) -> {
          assertThat(Arrays.copyOf(bytes, length)).isEqualTo(twos);
          arrays.add(bytes);
        });

    assertThat(arrays.get(1)).isSameAs(arrays.get(0));
  }

  @Test
  void stalledMessagesDoNotEachHoldTheArrayOfALargeOne() {
    Assembly assembly = new Assembly(Limits.defaults(), Framing.FAULTS);
    List<byte[]> keptFromTheCollector = new ArrayList<>();
    List<FrameBuffer> stalled = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      FrameBuffer large = assembly.newBuffer();
      large.append(new byte[1 << 20], 0, 1 << 20);
      large.drainTo((bytes, offset, length) -> keptFromTheCollector.add(bytes));
      stalled.add(assembly.newBuffer());
      stalled.get(round).append(new byte[70_000], 0, 70_000);
    }

    List<Integer> capacities = new ArrayList<>();
    stalled.forEach(
        buffer -> buffer.drainTo((bytes, offset, length) -> capacities.add(bytes.length)));

    assertThat(capacities).containsExactly(1 << 20, 70_000, 70_000);
  }
}
