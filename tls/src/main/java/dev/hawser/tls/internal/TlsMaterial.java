package dev.hawser.tls.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.TlsConfig;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * TLS material that has been read and checked.
 *
 * @param trust null for the JVM's own
 * @param digest SHA-256 over the certificates of both sides and the server name; no key goes into
 *     it
 */
public record TlsMaterial(
    @Nullable X509TrustManager trust, @Nullable X509KeyManager identity, String digest) {
  /** Reads the files now. It blocks. */
  public static TlsMaterial load(TlsConfig config, Instant now) throws BadMaterial {
    ClientKey key = ClientKey.load(config, now);
    try {
      X509TrustManager trust =
          config.caFile().isPresent()
              ? trustIn(MaterialFile.read(config.caFile().orElseThrow(), false), now)
              : config.trustManager().orElse(null);
      X509KeyManager identity = key != null ? key.toManager() : config.keyManager().orElse(null);
      return new TlsMaterial(
          trust, identity, digest(trust, identity, config.serverName().orElse("")));
    } catch (GeneralSecurityException | IOException e) {
      throw new BadMaterial("the JDK cannot use it (" + e.getClass().getSimpleName() + ")");
    }
  }

  private static X509TrustManager trustIn(MaterialFile file, Instant now)
      throws BadMaterial, GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    // The JDK would go on trusting an anchor that has expired.
    for (X509Certificate authority : file.certificates()) {
      if (!now.isAfter(authority.getNotAfter().toInstant())) {
        store.setCertificateEntry("ca-" + store.size(), authority);
      }
    }
    if (store.size() == 0) {
      throw file.refusal("holds only certificates that have expired");
    }
    TrustManagerFactory managers =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(store);
    return (X509TrustManager) managers.getTrustManagers()[0];
  }

  private static String digest(
      @Nullable X509TrustManager trust, @Nullable X509KeyManager identity, String serverName)
      throws GeneralSecurityException {
    Set<String> parts = new TreeSet<>(Set.of("name " + serverName));
    add(parts, "trusts ", trust == null ? null : trust.getAcceptedIssuers());
    for (String type : List.of("RSA", "RSASSA-PSS", "EC", "EdDSA")) {
      for (String alias :
          identity == null
              ? new String[0]
              : requireNonNullElse(identity.getClientAliases(type, null), new String[0])) {
        add(parts, "is ", requireNonNull(identity).getCertificateChain(alias));
      }
    }
    return HexFormat.of()
        .formatHex(
            MessageDigest.getInstance("SHA-256").digest(String.join("\n", parts).getBytes(UTF_8)));
  }

  private static void add(Set<String> parts, String role, X509Certificate @Nullable [] certificates)
      throws CertificateException {
    for (X509Certificate certificate : requireNonNullElse(certificates, new X509Certificate[0])) {
      parts.add(role + Base64.getEncoder().encodeToString(certificate.getEncoded()));
    }
  }
}
