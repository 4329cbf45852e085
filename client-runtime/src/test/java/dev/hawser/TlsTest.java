package dev.hawser;

import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.Provenance;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TlsConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.fixture.Certificates;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Fronts;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.TestServer;
import dev.hawser.tls.internal.TlsMaterial;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TlsTest extends ClientFixture {
  private static final char[] PASSWORD = "hunter2".toCharArray();

  @TempDir Path folder;
  private Certificates certificates;
  private TestServer server;
  private Fronts fronts;

  @BeforeEach
  void start() throws Exception {
    certificates = new Certificates(folder).issue("server").issue("client");
    server = own(TestServer.builder().start());
    fronts = own(new Fronts());
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP", "SSE", "WEBSOCKET"})
  void mutualTls(TransportKind transport) {
    McpConnection connection = connect(secure(transport, "server"), certificates.as("client"));

    assertThat(echo(connection, "private")).isEqualTo("private");
    assertThat(connection.lifecycle().transport()).contains(transport);
    assertThat(connection.lifecycle().tlsIdentity().orElseThrow()).matches("[0-9a-f]{64}");
    assertThat(fronts.seen).containsOnly("CN=client");
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP", "SSE", "WEBSOCKET"})
  void aWrongNameAnUnknownCaAndAnExpiredServerAreRefusedForGood(TransportKind transport)
      throws Exception {
    certificates
        .issue("misnamed", Certificates.EC, "DNS:mcp.internal.test", 1)
        .issue("expired", Certificates.EC, "IP:127.0.0.1", 0)
        .authority("stranger");
    URI misnamed = secure(transport, "misnamed");

    assertRefused(
        ServerConfig.remote("a", misnamed)
            .transport(transport)
            .tls(certificates.as("client").build()),
        "No subject alternative names matching");
    assertRefused(
        ServerConfig.remote("b", secure(transport, "server"))
            .transport(transport)
            .tls(certificates.as("client").caFile(certificates.file("stranger.pem")).build()),
        "certification path");
    assertRefused(
        ServerConfig.remote("c", secure(transport, "server")).transport(transport),
        "certification path");
    assertRefused(
        ServerConfig.remote("d", secure(transport, "expired"))
            .transport(transport)
            .tls(certificates.as("client").build()),
        "NotAfter");
    assertRefused(
        ServerConfig.remote("e", secure(transport, "server"))
            .transport(transport)
            .tls(certificates.as("client").serverName("other.internal.test").build()),
        "other.internal.test");
    assertThat(server.received()).isEmpty();

    assertThat(
            echo(
                connect(misnamed, certificates.as("client").serverName("mcp.internal.test")),
                "renamed"))
        .isEqualTo("renamed");
  }

  @Test
  void withoutAClientCertificateNothingGetsThrough() {
    McpException refused =
        catchThrowableOfType(
            McpException.class,
            () ->
                connect(
                    secure(TransportKind.HTTP, "server"),
                    TlsConfig.builder().caFile(certificates.file("ca.pem"))));

    // The server's alert races with its close.
    assertThat(refused.code()).isIn(ErrorCode.TLS, ErrorCode.CONNECT_FAILED);
    assertThat(server.received()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "rsa:2048, pkey -in k.key -out form.key",
    "rsa:2048, pkey -in k.key -traditional -out form.key",
    "rsa:2048, pkcs8 -topk8 -in k.key -passout pass:hunter2 -out form.key",
    "ec -pkeyopt ec_paramgen_curve:P-384, pkey -in k.key -traditional -out form.key",
    "ec -pkeyopt ec_paramgen_curve:P-256, pkcs8 -topk8 -in k.key -passout pass:hunter2 -out form.key",
    "ed25519, pkey -in k.key -out form.key",
    "ed25519, pkcs8 -topk8 -in k.key -passout pass:hunter2 -out form.key",
    "rsa:2048, pkcs12 -export -inkey k.key -in k.pem -passout pass:hunter2 -out form.key"
  })
  void everyFormOfKey(String algorithm, String conversion) throws Exception {
    certificates.issue("k", algorithm, "DNS:client.test", 1).openssl(conversion);
    TlsConfig.Builder tls =
        TlsConfig.builder().caFile(certificates.file("ca.pem")).password(PASSWORD);
    Path key = certificates.file("form.key");

    connect(
        secure(TransportKind.HTTP, "server"),
        conversion.startsWith("pkcs12")
            ? tls.pkcs12File(key)
            : tls.clientCertificate(certificates.file("k.pem"), key));

    assertThat(fronts.seen).containsOnly("CN=k");
  }

  @Test
  void filesWorkHoweverTheyWereSavedAndTheHostsOwnManagersToo() throws Exception {
    certificates.openssl("x509 -in ca.pem -outform DER -out ca.der");
    Path both = certificates.file("client.key");
    Files.writeString(
        both,
        ("\uFEFFBag Attributes\n"
                + Files.readString(certificates.file("client.pem"))
                + Files.readString(both))
            .replace("\n", "\r\n"),
        StandardCharsets.UTF_16LE);
    TlsConfig.Builder files =
        TlsConfig.builder().caFile(certificates.file("ca.der")).clientCertificate(both, both);
    URI url = secure(TransportKind.HTTP, "server");
    Optional<String> identity = connect(url, files).lifecycle().tlsIdentity();
    client.remove("test");
    TlsMaterial loaded = TlsMaterial.load(files.build(), Instant.now());

    assertThat(
            connect(
                    url,
                    TlsConfig.builder().trustManager(loaded.trust()).keyManager(loaded.identity()))
                .lifecycle()
                .tlsIdentity())
        .isEqualTo(identity);
  }

  @Test
  void aKubernetesMountIsReadAgainForEachGeneration() throws Exception {
    certificates.issue("rotated");
    Path mount = Files.createDirectory(folder.resolve("mount"));
    publish(mount, "client");
    McpConnection connection =
        connect(
            secure(TransportKind.WEBSOCKET, "server"),
            TlsConfig.builder()
                .caFile(certificates.file("ca.pem"))
                .clientCertificate(
                    Files.createSymbolicLink(mount.resolve("tls.pem"), Path.of("..data/tls.pem")),
                    Files.createSymbolicLink(mount.resolve("tls.key"), Path.of("..data/tls.key"))));
    Optional<String> before = connection.lifecycle().tlsIdentity();

    publish(mount, "rotated");
    server.crash();
    awaitGeneration(connection, 2);

    assertThat(fronts.seen).containsExactly("CN=client", "CN=rotated");
    assertThat(connection.lifecycle().tlsIdentity()).isPresent().isNotEqualTo(before);
  }

  @Test
  void badMaterialIsRefusedBeforeAnyHelperOrSocketWithNoFileContent() throws Exception {
    certificates
        .issue("old", Certificates.EC, "DNS:client.test", 0)
        .issue("open")
        .issue("edwards", "ed25519", "DNS:client.test", 1)
        .openssl("pkcs8 -topk8 -in client.key -passout pass:other -out locked.key");
    Files.setPosixFilePermissions(
        certificates.file("open.key"), PosixFilePermissions.fromString("rw-r--r--"));
    Path chain = certificates.file("client.pem");
    Map<TlsConfig.Builder, String> refusals =
        Map.of(
            TlsConfig.builder().clientCertificate(chain, certificates.file("server.key")),
                "does not match its certificate",
            TlsConfig.builder().clientCertificate(chain, certificates.file("edwards.key")),
                "does not match its certificate",
            TlsConfig.builder()
                    .clientCertificate(chain, certificates.file("locked.key"))
                    .password(PASSWORD),
                "password is wrong",
            TlsConfig.builder().clientCertificate(chain, certificates.file("locked.key")),
                "no password was given",
            certificates.as("old"), "expired at",
            certificates.as("open"), "readable by others",
            TlsConfig.builder().caFile(Path.of("/dev/zero")), "not a regular file",
            TlsConfig.builder()
                    .caFile(Files.write(folder.resolve("huge"), new byte[(1 << 20) + 1])),
                "larger than 1 MiB",
            TlsConfig.builder()
                    .caFile(Files.writeString(folder.resolve("notes"), "canary in a file")),
                "not a PEM or DER certificate",
            TlsConfig.builder().caFile(folder.resolve("absent")), "does not exist");
    URI url = secure(TransportKind.HTTP, "server");
    ServerConfig.Builder config =
        ServerConfig.remote("test", url)
            .headersHelper(List.of("touch", folder.resolve("helper-ran").toString()));

    refusals.forEach(
        (tls, complaint) ->
            assertThat(
                    fails(
                        ErrorCode.TLS,
                        Delivery.NOT_SENT,
                        () -> client.connect(config.tls(tls.build()).build())))
                .hasMessageContaining(complaint)
                .hasMessageNotContainingAny("canary", "BEGIN")
                .hasNoCause());
    assertThat(folder.resolve("helper-ran")).doesNotExist();
    assertThat(fronts.seen).isEmpty();
    client.connect(
        ServerConfig.remote("test", url)
            .provenance(Provenance.MANAGED)
            .tls(certificates.as("open").allowReadableKey(true).build())
            .build());
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP", "SSE", "WEBSOCKET"})
  void aProxyTunnelsWithConnect(TransportKind transport) {
    URI url = secure(transport, "server");
    int proxy = fronts.proxy("crew:p@ss word");
    ServerConfig.Builder config =
        ServerConfig.remote("test", url).tls(certificates.as("client").build());

    assertThat(
            fails(
                ErrorCode.CONNECT_FAILED,
                Delivery.NOT_SENT,
                () ->
                    client.connect(
                        config.proxy(URI.create("http://crew:canary@127.0.0.1:" + proxy)).build())))
        .hasMessageContaining("407")
        .hasMessageNotContaining("canary");
    assertThat(
            echo(
                client.connect(
                    config
                        .proxy(URI.create("http://crew:p%40ss%20word@127.0.0.1:" + proxy))
                        .build()),
                "tunnelled"))
        .isEqualTo("tunnelled");

    assertThat(fronts.seen).containsOnly("CONNECT 127.0.0.1:" + url.getPort(), "CN=client");
  }

  @Test
  void settingsFromAnUnmanagedFileOrForCleartextAreRefusedBeforeAnyHelperOrSocket() {
    TlsConfig tls = certificates.as("client").build();
    ServerConfig unmanaged =
        ServerConfig.remote("test", secure(TransportKind.HTTP, "server"))
            .headersHelper(List.of("touch", folder.resolve("helper-ran").toString()))
            .tls(tls)
            .provenance(Provenance.UNMANAGED)
            .build();

    fails(ErrorCode.INVALID_CONFIG, Delivery.NOT_SENT, () -> client.connect(unmanaged));
    fails(
        ErrorCode.INVALID_CONFIG,
        Delivery.NOT_SENT,
        () -> ServerConfig.remote("test", server.httpUrl()).tls(tls).build());

    assertThat(folder.resolve("helper-ran")).doesNotExist();
    assertThat(fronts.seen).isEmpty();
  }

  private void publish(Path mount, String name) throws IOException {
    Path version = Files.createDirectory(mount.resolve(".." + name));
    for (String extension : List.of(".pem", ".key")) {
      Files.copy(
          certificates.file(name + extension),
          version.resolve("tls" + extension),
          StandardCopyOption.COPY_ATTRIBUTES);
    }
    Files.move(
        Files.createSymbolicLink(mount.resolve("..next"), version.getFileName()),
        mount.resolve("..data"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private void assertRefused(ServerConfig.Builder config, String complaint) {
    McpConnection connection = client.add(config.build());
    assertThat(fails(ErrorCode.TLS, Delivery.NOT_SENT, connection::tools))
        .hasMessageContaining(complaint);
    assertThat(connection.lifecycle().phase()).isEqualTo(Phase.FAILED);
  }

  private URI secure(TransportKind transport, String name) {
    return fronts.tls(
        Way.config(transport, server).build().url().orElseThrow(), certificates, name);
  }

  private McpConnection connect(URI url, TlsConfig.Builder tls) {
    return client.connect(ServerConfig.remote("test", url).tls(tls.build()).build());
  }
}
