package dev.hawser.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object that is given in place, as {@code @FILE}, or as {@code -} for stdin. */
final class JsonSource {
  private JsonSource() {}

  static Map<String, @Nullable Object> read(String option, String source, InputStream stdin) {
    try {
      if (source.equals("-")) {
        return Json.parseObject(decode(stdin.readAllBytes()));
      }
      return Json.parseObject(
          source.startsWith("@")
              ? decode(Files.readAllBytes(Path.of(source.substring(1))))
              : source);
    } catch (NoSuchFileException e) {
      throw Usage.error(option + ": there is no file " + e.getFile());
    } catch (CharacterCodingException e) {
      throw Usage.error(option + ": the text is neither UTF-8 nor UTF-16");
    } catch (IOException | IllegalArgumentException e) {
      throw Usage.error(option + ": " + e.getMessage());
    }
  }

  /** Reads a text file, however it was saved. */
  static String text(String option, Path file) {
    try {
      return decode(Files.readAllBytes(file)).replace("\uFEFF", "");
    } catch (IOException e) {
      throw Usage.error(
          option
              + ": "
              + (e instanceof NoSuchFileException
                  ? "there is no file " + file
                  : file + " cannot be read as text"));
    }
  }

  /**
   * PowerShell saves UTF-16. A JSON object starts with ASCII, so even without a BOM a zero byte
   * gives it away.
   */
  private static String decode(byte[] bytes) throws CharacterCodingException {
    Charset charset = UTF_8;
    if (bytes.length >= 2 && (bytes[0] == (byte) 0xFE || bytes[0] == 0)) {
      charset = StandardCharsets.UTF_16BE;
    } else if (bytes.length >= 2 && (bytes[0] == (byte) 0xFF || bytes[1] == 0)) {
      charset = StandardCharsets.UTF_16LE;
    }
    return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }
}
