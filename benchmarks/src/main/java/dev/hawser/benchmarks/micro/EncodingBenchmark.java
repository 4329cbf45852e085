package dev.hawser.benchmarks.micro;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hawser.internal.wire.MessageEncoder;
import dev.hawser.internal.wire.Params;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One operation encodes one tool call. */
@State(Scope.Thread)
public class EncodingBenchmark {
  private static final byte[] NO_META = {'{', '}'};

  @Param public Payload payload = Payload.SMALL;

  @Param({"true", "false"})
  public boolean ascii;

  private final ObjectMapper mapper = new ObjectMapper();
  private Map<String, ?> arguments = Map.of();
  private long id;

  @Setup
  public void makeArguments() {
    arguments = payload.result(ascii);
  }

  @Benchmark
  public byte[] encode() {
    return MessageEncoder.request(
        ++id, "tools/call", Params.ofToolCall("tool", arguments, Map.of()), NO_META, true);
  }

  @Benchmark
  public byte[] objectMapper() throws JsonProcessingException {
    return mapper.writeValueAsBytes(
        Map.of(
            "jsonrpc",
            "2.0",
            "id",
            ++id,
            "method",
            "tools/call",
            "params",
            Map.of("name", "tool", "arguments", arguments, "_meta", Map.of("progressToken", id))));
  }
}
