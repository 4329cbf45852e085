package dev.hawser.benchmarks.peers;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One client library, used through its best API, at revision 2025-11-25. */
interface Driver {
  String REVISION = "2025-11-25";
  String TOOL = "text";

  /** Long enough for 8 MiB on a busy machine. */
  Duration PATIENCE = Duration.ofSeconds(60);

  Session overStdio(List<String> command);

  /** Connects, and opens the stream on which the server may push. */
  Session overHttp(URI url);

  /** Closes what the sessions share. */
  default void close() {}

  /** One connection. */
  interface Session {
    /** Builds a call's arguments once, in the form that the library takes. */
    Call prepare(int tag, int size);

    void close();
  }

  /** A call that can be made again and again, and yields the text of its result. */
  interface Call {
    String make();

    /** Makes it without blocking, for a contender that {@linkplain Contender#isAsync can}. */
    default void start(BiConsumer<@Nullable String, @Nullable Throwable> done) {
      throw new UnsupportedOperationException("This client has no asynchronous calls");
    }
  }
}
