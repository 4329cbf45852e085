package dev.hawser.tls.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Set;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * Reads a private key in PKCS#8 (plain or encrypted), PKCS#1 or SEC1. The JDK reads only the first,
 * so the others are wrapped in it.
 */
final class PemKey {
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {2, 1, 0};

  private PemKey() {}

  /** Reads the key, which must be of the same kind as the certificate's. */
  static PrivateKey read(MaterialFile file, char[] password, PublicKey certified)
      throws BadMaterial {
    if (file.text().contains("Proc-Type: 4,ENCRYPTED")) {
      throw file.refusal("uses OpenSSL's old encryption. Convert it with openssl pkcs8 -topk8");
    }
    MaterialFile.Block block =
        file.blocks().stream()
            .filter(candidate -> candidate.label().endsWith("PRIVATE KEY"))
            .findFirst()
            .orElseThrow(() -> file.refusal("holds no PEM private key"));
    byte[] pkcs8 =
        switch (block.label()) {
          case "PRIVATE KEY" -> block.der();
          case "ENCRYPTED PRIVATE KEY" -> decrypt(file, block.der(), password);
          case "RSA PRIVATE KEY", "EC PRIVATE KEY" ->
              der(SEQUENCE, VERSION_ZERO, algorithmOf(certified), der(OCTET_STRING, block.der()));
          default -> throw file.refusal("holds a key in a form other than PKCS#8, PKCS#1 or SEC1");
        };
    try {
      return KeyFactory.getInstance(certified.getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (GeneralSecurityException e) {
      throw file.refusal(
          "does not match its certificate, or is damaged: it holds no "
              + certified.getAlgorithm()
              + " key");
    }
  }

  private static byte[] decrypt(MaterialFile file, byte[] encrypted, char[] password)
      throws BadMaterial {
    if (password.length == 0) {
      throw file.refusal("is encrypted, and no password was given");
    }
    try {
      EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(encrypted);
      // For PBES2, only the parameters name the real algorithm.
      boolean pbes2 = Set.of("PBES2", "1.2.840.113549.1.5.13").contains(info.getAlgName());
      String algorithm = pbes2 ? info.getAlgParameters().toString() : info.getAlgName();
      Cipher cipher = Cipher.getInstance(algorithm);
      cipher.init(
          Cipher.DECRYPT_MODE,
          SecretKeyFactory.getInstance(algorithm).generateSecret(new PBEKeySpec(password)),
          info.getAlgParameters());
      return info.getKeySpec(cipher).getEncoded();
    } catch (GeneralSecurityException | IOException e) {
      throw file.refusal("cannot be decrypted: the password is wrong, or the JDK lacks its cipher");
    }
  }

  /**
   * Returns the AlgorithmIdentifier that begins an encoded public key. For EC it names the curve.
   */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] info = key.getEncoded();
    int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
    return Arrays.copyOfRange(info, start, start + 2 + (info[start + 1] & 0x7F));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    int lengthBytes =
        length < 0x80 ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    out.write(lengthBytes == 0 ? length : 0x80 | lengthBytes);
    for (int i = lengthBytes - 1; i >= 0; i--) {
      out.write(length >>> (i * Byte.SIZE));
    }
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
