/** MCP tools for LangChain4j. */
@NullMarked
package dev.hawser.langchain4j;

import org.jspecify.annotations.NullMarked;
