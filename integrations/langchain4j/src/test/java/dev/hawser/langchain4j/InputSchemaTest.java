package dev.hawser.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.langchain4j.internal.JsonSchemaElementUtils;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each schema is judged as LangChain4j writes it for a model. */
class InputSchemaTest {
  @Test
  void definitionsMoveWithTheirReferences() {
    assertWritten(
        """
        {"properties": {"default": {"anyOf": [{"$ref": "#/definitions/node"}]}},
         "definitions": {"node": {"properties": {"next": {"$ref": "#/definitions/node"}}}}}
        """,
        """
        {"type": "object", "required": [],
         "properties": {"default": {"anyOf": [{"$ref": "#/$defs/node"}]}},
         "$defs": {"node": {"properties": {"next": {"$ref": "#/$defs/node"}}}}}
        """);
  }

  @Test
  void definitionsOfTheSameNameStayApart() {
    assertWritten(
        """
        {"properties": {"a": {"$ref": "#/definitions/x/items"}, "b": {"$ref": "#/$defs/x"}},
         "definitions": {"x": {"items": {"const": 1}}}, "$defs": {"x": {"const": 2}}}
        """,
        """
        {"type": "object", "required": [],
         "properties": {"a": {"$ref": "#/$defs/x_/items"}, "b": {"$ref": "#/$defs/x"}},
         "$defs": {"x_": {"items": {"const": 1}}, "x": {"const": 2}}}
        """);
  }

  @Test
  void dataAndSchemasWithTheirOwnBaseAreNotRewritten() {
    String schema =
        """
        {"type": "object", "required": ["a"], "properties": {
          "a": {"const": {"$ref": "#/definitions/x"}, "description": "#/definitions/x"},
          "b": {"$id": "urn:b", "items": {"$ref": "#/definitions/x"}, "definitions": {"x": {}}}}}
        """;

    assertWritten(schema, schema);
  }

  @Test
  void booleanSchemasBecomeTheirObjects() {
    assertWritten(
        """
        {"properties": {"any": true, "none": false}}
        """,
        """
        {"type": "object", "required": [], "properties": {"any": {}, "none": {"not": {}}}}
        """);
  }

  @Test
  void otherKeywordsGoIntoTheDescription() {
    JsonObjectSchema typed =
        InputSchema.convert(
            Json.parseObject(
                """
        {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object",
         "description": "One way.", "oneOf": [{"$ref": "#/definitions/a"}],
         "additionalProperties": false, "definitions": {"a": {"required": ["a"]}}}
        """));

    assertThat(typed.additionalProperties()).isFalse();
    assertThat(JsonSchemaElementUtils.toMap(typed))
        .containsEntry(
            "description",
            """
        One way.
        This JSON Schema also applies: {"oneOf":[{"$ref":"#/$defs/a"}],"additionalProperties":false}\
        """);
  }

  @Test
  void whatIsMalformedGoesIntoTheDescription() {
    JsonObjectSchema typed =
        InputSchema.convert(
            Json.parseObject(
                """
        {"properties": {"a": "string"}, "required": true}
        """));

    assertThat(JsonSchemaElementUtils.toMap(typed))
        .containsEntry("properties", Map.of("a", Map.of()))
        .containsEntry(
            "description",
            """
        This JSON Schema also applies: {"properties":{"a":"string"},"required":true}\
        """);
  }

  private static void assertWritten(String schema, String expected) {
    Map<String, Object> written =
        JsonSchemaElementUtils.toMap(InputSchema.convert(Json.parseObject(schema)));
    assertThat(Json.parse(Json.write(written))).isEqualTo(Json.parse(expected));
  }
}
