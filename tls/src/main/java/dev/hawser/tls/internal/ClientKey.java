package dev.hawser.tls.internal;

import dev.hawser.api.TlsConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/** A private key and its chain, checked against each other and against the calendar. */
record ClientKey(PrivateKey key, List<X509Certificate> chain) {
  /** Returns the identity in the configured files, or null if none is configured. */
  static @Nullable ClientKey load(TlsConfig config, Instant now) throws BadMaterial {
    Path path = config.keyFile().or(config::pkcs12File).orElse(null);
    if (path == null) {
      return null;
    }
    MaterialFile keyFile = MaterialFile.read(path, !config.allowsReadableKey());
    MaterialFile chainFile =
        config.keyFile().isPresent()
            ? MaterialFile.read(config.certificateFile().orElseThrow(), false)
            : keyFile;
    ClientKey identity =
        config.keyFile().isPresent()
            ? fromPem(keyFile, chainFile.certificates(), config.password())
            : fromPkcs12(keyFile, config.password());
    X509Certificate leaf = identity.chain().get(0);
    if (now.isAfter(leaf.getNotAfter().toInstant())) {
      throw chainFile.refusal(
          "holds a certificate that expired at " + leaf.getNotAfter().toInstant());
    }
    if (now.isBefore(leaf.getNotBefore().toInstant())) {
      throw chainFile.refusal(
          "holds a certificate that is not valid until " + leaf.getNotBefore().toInstant());
    }
    if (!identity.matches()) {
      throw keyFile.refusal("does not match its certificate");
    }
    return identity;
  }

  X509KeyManager toManager() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("client", key, new char[0], chain.toArray(Certificate[]::new));
    KeyManagerFactory managers =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(store, new char[0]);
    return (X509KeyManager) managers.getKeyManagers()[0];
  }

  @Override
  public String toString() {
    return "ClientKey";
  }

  private static ClientKey fromPem(
      MaterialFile keyFile, List<X509Certificate> chain, char[] password) throws BadMaterial {
    return new ClientKey(PemKey.read(keyFile, password, chain.get(0).getPublicKey()), chain);
  }

  private static ClientKey fromPkcs12(MaterialFile file, char[] password) throws BadMaterial {
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(file.stream(), password);
      for (String alias : Collections.list(store.aliases())) {
        if (store.getKey(alias, password) instanceof PrivateKey key
            && store.getCertificateChain(alias) != null) {
          return new ClientKey(
              key,
              Arrays.stream(store.getCertificateChain(alias))
                  .map(X509Certificate.class::cast)
                  .toList());
        }
      }
    } catch (GeneralSecurityException | IOException e) {
      throw file.refusal("cannot be opened: the password is wrong, or it is not PKCS#12");
    }
    throw file.refusal("holds no private key with a certificate");
  }

  private boolean matches() {
    try {
      Signature signature =
          Signature.getInstance(
              Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA")
                  .getOrDefault(key.getAlgorithm(), key.getAlgorithm()));
      signature.initSign(key);
      signature.update((byte) 1);
      byte[] signed = signature.sign();
      signature.initVerify(chain.get(0).getPublicKey());
      signature.update((byte) 1);
      return signature.verify(signed);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
