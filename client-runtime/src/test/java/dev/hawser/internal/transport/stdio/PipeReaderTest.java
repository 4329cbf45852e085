package dev.hawser.internal.transport.stdio;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PipeReaderTest {
  @Property(tries = 300, seed = "1")
  void everyByteComesOnceAndNoneWaitsForTheNextWrite(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Pipe pipe = new Pipe();
    PipeReader reader = new PipeReader(new BufferedInputStream(pipe));
    for (int write = 0; write < 60; write++) {
      byte[] written = new byte[1 + random.nextInt(1 << random.nextInt(18))];
      random.nextBytes(written);
      pipe.held = new ByteArrayInputStream(written);
      ByteArrayOutputStream read = new ByteArrayOutputStream();
      while (read.size() < written.length && reader.next()) {
        read.write(reader.chunk(), 0, reader.length());
      }
      assertThat(Arrays.mismatch(read.toByteArray(), written)).isEqualTo(-1);
    }
    pipe.ended = true;
    assertThat(reader.next()).isFalse();
  }

  @Test
  void aSmallMessageTakesOneSystemCall() throws IOException {
    Pipe pipe = new Pipe();
    PipeReader reader = new PipeReader(new BufferedInputStream(pipe));
    for (int message = 0; message < 10; message++) {
      pipe.held = new ByteArrayInputStream(new byte[200]);
      assertThat(reader.next()).isTrue();
      assertThat(reader.length()).isEqualTo(200);
    }
    assertThat(pipe.calls).isEqualTo(10);
  }

  /** It fails where a real pipe would block. */
  private static final class Pipe extends InputStream {
    InputStream held = nullInputStream();
    boolean ended;
    int calls;

    @Override
    public int read() {
      throw new AssertionError("a read of one byte");
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      calls++;
      assertThat(ended || held.available() > 0).as("there is something to read").isTrue();
      return held.read(into, offset, length);
    }

    @Override
    public int available() throws IOException {
      calls++;
      return held.available();
    }
  }
}
