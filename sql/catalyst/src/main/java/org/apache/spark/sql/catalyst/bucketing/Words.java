package org.apache.spark.sql.catalyst.bucketing;

import java.util.List;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;

/**
 * Reads keywords that Spark's lexer may not know. Quoted names and strings keep their quotes, so
 * they never pass for a word. The next token has the position 1.
 */
record Words(TokenStream tokens) {
  boolean take(String... words) {
    if (!isAt(1, words)) {
      return false;
    }
    for (int i = 0; i < words.length; i++) {
      tokens.consume();
    }
    return true;
  }

  boolean takeOneOf(List<String> words) {
    return words.stream().anyMatch(this::take);
  }

  boolean isAt(int position, String... words) {
    return IntStream.range(0, words.length)
        .allMatch(i -> words[i].equalsIgnoreCase(tokens.LT(position + i).getText()));
  }

  boolean isAtEnd(int position) {
    return tokens.LA(position) == Token.EOF || isAt(position, ";");
  }
}
