package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TestServerRestartTest {
  @Test
  void thePortIsBoundAgainHoweverSoonItFollowsTheStop() throws IOException {
    try (TestServer server = TestServer.builder().start()) {
      int port = server.httpUrl().getPort();
      for (int restarts = 0; restarts < 1000; restarts++) {
        CompletableFuture<Void> dialling = CompletableFuture.runAsync(() -> dial(port));
        server.restart();
        dialling.join();
      }

      try (Socket socket = new Socket("127.0.0.1", server.httpUrl().getPort())) {
        assertThat(socket.isConnected()).isTrue();
      }
    }
  }

  @Test
  void aPortThatAnotherProgramHasTakenIsReported() throws IOException {
    try (TestServer server = TestServer.builder().start();
        ServerSocket other = new ServerSocket()) {
      server.stop();
      InetSocketAddress address = new InetSocketAddress("127.0.0.1", server.httpUrl().getPort());
      eventually(() -> assertThatCode(() -> other.bind(address)).doesNotThrowAnyException());

      assertThatThrownBy(server::restart).hasCauseInstanceOf(BindException.class);
    }
  }

  private static void dial(int port) {
    for (int tries = 0; tries < 3; tries++) {
      try {
        new Socket("127.0.0.1", port).close();
      } catch (IOException down) {
        // As for a client that reconnects.
      }
    }
  }
}
