package dev.hawser.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.internal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** A file's text, and how it was saved, so that an edit saves it the same way. */
record SavedText(String text, Charset charset, boolean hasBom) {
  private static final int MAX_BYTES = 64 << 20;
  private static final String BOM = "\uFEFF";

  static Optional<SavedText> read(Path file) {
    try {
      return PrivateFiles.read(file, MAX_BYTES).map(bytes -> decode(bytes, file));
    } catch (IOException e) {
      throw Mistake.of(
          e instanceof FileSystemException
              ? file + " cannot be read: " + e.getClass().getSimpleName()
              : String.valueOf(e.getMessage()));
    }
  }

  /** Returns whether the bytes were not Unicode, so that their encoding was guessed. */
  boolean isGuessed() {
    return !charset.name().startsWith("UTF");
  }

  byte[] encode(String changed) {
    Mistake.unless(
        charset.newEncoder().canEncode(changed),
        "The file's encoding cannot hold this entry. Save the file as UTF-8");
    return ((hasBom ? BOM : "") + changed).getBytes(charset);
  }

  private static SavedText decode(byte[] bytes, Path file) {
    Charset unicode = detect(bytes);
    for (Charset charset :
        unicode.equals(UTF_8)
            ? List.of(UTF_8, Charset.forName("windows-1252"))
            : List.of(unicode)) {
      try {
        String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        return new SavedText(
            text.startsWith(BOM) ? text.substring(1) : text, charset, text.startsWith(BOM));
      } catch (CharacterCodingException e) {
        // The next encoding is tried.
      }
    }
    throw Mistake.of(file + " is not text in UTF-8 or UTF-16");
  }

  /** These files start with ASCII, so even without a byte order mark the zeros tell. */
  private static Charset detect(byte[] bytes) {
    String head = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
    if (head.matches("fffe0000|..000000")) {
      return Charset.forName("UTF-32LE");
    }
    if (head.startsWith("0000")) {
      return Charset.forName("UTF-32BE");
    }
    return head.matches("(feff|00).*")
        ? StandardCharsets.UTF_16BE
        : head.matches("(fffe|..00).*") ? StandardCharsets.UTF_16LE : UTF_8;
  }
}
