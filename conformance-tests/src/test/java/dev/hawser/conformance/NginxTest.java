package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TlsConfig;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Certificates;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Fronts;
import dev.hawser.fixture.Sockets;
import dev.hawser.lifecycle.internal.Programs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class NginxTest extends ClientFixture {
  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    Partners.install();
  }

  @Test
  void mutualTlsAndHttp2ThroughNginxToServerEverything(@TempDir Path folder) throws Exception {
    Path nginx = Programs.require("nginx", Path.of("/usr/sbin"));
    Certificates certificates = new Certificates(folder).issue("server").issue("client");
    PartnerProcess everything =
        own(new PartnerProcess(Partners.node(Partners.EVERYTHING, "streamableHttp")));
    int port = Programs.freePort();
    Files.writeString(
        folder.resolve("nginx.conf"),
        """
        daemon off; master_process off; pid nginx.pid; error_log error.log;
        events {}
        http {
          client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path a; uwsgi_temp_path b; scgi_temp_path c;
          log_format seen '$server_protocol $ssl_client_s_dn';
          access_log access.log seen;
          server {
            listen 127.0.0.1:%d ssl http2;
            ssl_protocols TLSv1.2 TLSv1.3;
            ssl_certificate server.pem; ssl_certificate_key server.key;
            ssl_client_certificate ca.pem; ssl_verify_client on;
            location / { proxy_pass %s; proxy_http_version 1.1; proxy_buffering off; }
          }
        }"""
            .formatted(port, everything.url("http", "")));
    own(
        new PartnerProcess(
            List.of(nginx.toString(), "-p", folder + "/", "-c", "nginx.conf", "-e", "error.log"),
            port));
    ServerConfig.Builder config =
        ServerConfig.remote("everything", URI.create("https://127.0.0.1:" + port + "/mcp"));

    McpConnection server = client.connect(config.tls(certificates.as("client").build()).build());
    CompletableFuture<Void> running = new CompletableFuture<>();
    CompletableFuture<ToolResult> slow =
        server
            .async()
            .callTool(
                "trigger-long-running-operation",
                Map.of("duration", 60, "steps", 600),
                CallOptions.builder().onProgress(step -> running.complete(null)).build());
    running.join();
    slow.cancel(true);
    List<CompletableFuture<ToolResult>> calls =
        IntStream.range(0, 150)
            .mapToObj(i -> server.async().callTool("echo", Map.of("message", "" + i)))
            .toList();

    for (int i = 0; i < calls.size(); i++) {
      assertThat(calls.get(i).join().text()).isEqualTo("Echo: " + i);
    }
    assertThat(server.lifecycle().generation()).isEqualTo(1);
    assertThat(Files.readAllLines(folder.resolve("access.log"))).containsOnly("HTTP/2.0 CN=client");
    client.remove("everything");
    letsGoOfAStalledStream(config.build(), port);
    assertThat(
            fails(
                ErrorCode.HTTP_STATUS,
                Delivery.NOT_SENT,
                () ->
                    client.connect(
                        config
                            .tls(TlsConfig.builder().caFile(certificates.file("ca.pem")).build())
                            .build())))
        .hasMessageContaining("No required SSL certificate");
  }

  private void letsGoOfAStalledStream(ServerConfig direct, int port) throws Exception {
    Fronts fronts = own(new Fronts());
    URI relayed = fronts.relay(direct.url().orElseThrow());
    McpConnection server =
        client.connect(
            ServerConfig.remote("stalled", relayed).tls(direct.tls().orElseThrow()).build());
    assertThat(server.callTool("echo", Map.of("message", "x".repeat(50_000))).text())
        .hasSize(50_006);
    int before = Sockets.unsentTo(relayed.getPort()).size();
    fronts.stopReading();
    fails(
        ErrorCode.TIMEOUT,
        Delivery.UNKNOWN,
        () ->
            server.callTool(
                "echo",
                Map.of("message", "x".repeat(15 << 20)),
                CallOptions.builder().timeout(Duration.ofSeconds(2)).build()));
    eventually(() -> assertThat(Sockets.unsentTo(relayed.getPort())).hasSize(before - 1));
    client.remove("stalled");
    eventually(() -> assertThat(Sockets.unsentTo(relayed.getPort())).isEmpty());
  }
}
