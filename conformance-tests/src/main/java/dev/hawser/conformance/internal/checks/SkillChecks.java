package dev.hawser.conformance.internal.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.model.ResourceContents;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Span;
import dev.hawser.conformance.internal.Verdict;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The Skills extension. */
final class SkillChecks {
  static final String EXTENSION = "io.modelcontextprotocol/skills";

  private static final String PAGE =
      "https://github.com/modelcontextprotocol/ext-skills/blob/main/specification/stable/skills.mdx#";
  private static final String MAIN = "/SKILL.md";
  private static final int SKILLS_READ = 3;
  private static final int FILES_READ = 5;

  private SkillChecks() {}

  @Rule(
      id = "skills.list",
      revisions = Span.STATELESS,
      section = PAGE + "skill-entries",
      expects =
          "Each skill has a description, and a URI that ends in /NAME/SKILL.md. Its manifest either lists its SKILL.md or is \"dynamic\".",
      mend =
          "Give uri, frontmatter and resources, with a digest and a size for each file; and declare resources.")
  static void skillsList(Probe probe) {
    Listing skills = Listing.judged(probe, Listing.Kind.SKILLS);
    probe.greeting().expect(probe.offers("resources"), "it declares skills, and not resources");
    skills.expectArrays();
    skills.items().forEach(SkillChecks::expectEntry);
  }

  @Rule(
      id = "skills.get",
      revisions = Span.STATELESS,
      section = PAGE + "getting-a-skill",
      expects = "skills/get gives the entry of a listed skill.",
      mend = "Handle skills/get for every skill that is served.")
  static void skillsGet(Probe probe) {
    for (Shape listed : samples(probe)) {
      Shape skill =
          probe
              .ask("skills/get", Map.of("uri", listed.text("uri")))
              .result()
              .needs(JsonObject.class, "skill")
              .object("skill");
      expectEntry(skill);
      skill.expect(
          skill.text("uri").equals(listed.text("uri")), "uri", "is not the one that was asked for");
    }
  }

  @Rule(
      id = "skills.unknown",
      revisions = Span.STATELESS,
      section = PAGE + "getting-a-skill",
      expects = "A skills/get of an unknown skill gets error -32602.",
      mend = "Answer with invalid params.")
  static void skillsUnknown(Probe probe) {
    probe.require(EXTENSION);
    probe.ask("skills/get", Map.of("uri", "skill://" + Samples.UNKNOWN + MAIN)).expectError(-32602);
  }

  @Rule(
      id = "skills.digests",
      revisions = Span.STATELESS,
      section = PAGE + "integrity-and-verification",
      expects =
          "Each file of a skill can be read, and has the size and the digest that its entry gives.",
      mend =
          "Compute both from the bytes that resources/read sends. Hosts refuse the skill otherwise.")
  static void skillsDigests(Probe probe) {
    for (Shape file :
        Verdict.some(
            samples(probe).stream()
                .flatMap(skill -> skill.elements("resources").stream().limit(FILES_READ)),
            "its skills are dynamic")) {
      Shape result = probe.ask("resources/read", Map.of("uri", file.text("uri"))).result();
      List<Shape> contents = result.objects("contents");
      result.expect(!contents.isEmpty(), "contents", "is empty");
      Contents.resource(contents.get(0));
      ResourceContents read = ResourceContents.of(contents.get(0).json());
      byte[] bytes = read.text().map(text -> text.getBytes(UTF_8)).or(read::blob).orElseThrow();
      file.expect(
          file.json().get("size") instanceof Number size && size.doubleValue() == bytes.length,
          "size",
          "is not the " + bytes.length + " bytes of " + file.text("uri"));
      file.expect(
          file.text("digest").equals("sha256:" + sha256(bytes)),
          "digest",
          "is not that of " + file.text("uri"));
    }
  }

  private static void expectEntry(Shape skill) {
    String uri = skill.text("uri");
    String name =
        skill
            .needs(JsonObject.class, "frontmatter")
            .object("frontmatter")
            .needs(String.class, "description")
            .text("name");
    skill.expect(
        URLDecoder.decode(uri.replaceAll("%(?!\\p{XDigit}{2})|\\+", "_"), UTF_8)
            .endsWith("/" + name + MAIN),
        "uri",
        "does not end in /" + name + MAIN);
    if ("dynamic".equals(skill.json().get("resources"))) {
      return;
    }
    String root = uri.substring(0, uri.lastIndexOf('/') + 1);
    Set<String> files = new HashSet<>();
    for (Shape file : skill.needs(List.class, "resources").objects("resources")) {
      file.needs(Number.class, "size")
          .expect(
              file.text("digest").matches("sha256:[0-9a-f]{64}"),
              "digest",
              "is not sha256: and 64 hexadecimal digits in lower case");
      file.expect(file.text("uri").startsWith(root), "uri", "is outside the skill's folder");
      file.expect(files.add(file.text("uri")), "uri", "is listed twice");
    }
    skill.expect(files.contains(uri), "resources", "lacks SKILL.md");
  }

  private static List<Shape> samples(Probe probe) {
    return Listing.items(probe, Listing.Kind.SKILLS).stream().limit(SKILLS_READ).toList();
  }

  private static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
