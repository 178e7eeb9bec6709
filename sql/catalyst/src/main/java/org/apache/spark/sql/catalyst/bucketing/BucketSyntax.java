package org.apache.spark.sql.catalyst.bucketing;

import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.util.SparkParserUtils$;
import scala.Option;

/**
 * The parse tree of one of our statements, made of Spark's own rules for names, partitions and
 * bucket clauses.
 *
 * <pre>
 * ALTER TABLE t (CLUSTERED BY … INTO n BUCKETS | NOT CLUSTERED)
 * SHOW BUCKETS (t [PARTITION (…)] | (IN | FROM) [DATABASE | SCHEMA] db)
 * CHECK BUCKETS t [PARTITION (…)]
 * REBUCKET TABLE t [PARTITION (…)] [DRY RUN]
 * </pre>
 */
public final class BucketSyntax extends ParserRuleContext {
  private final SqlBaseParser parser;
  private final TokenStream tokens;
  private final Optional<Kind> kind;

  /** Which statement it is. */
  public enum Kind {
    ALTER,
    SHOW_TABLE,
    SHOW_DATABASE,
    CHECK,
    REBUCKET,
    REBUCKET_DRY_RUN
  }

  private BucketSyntax(SqlBaseParser parser) {
    this.parser = parser;
    this.tokens = parser.getTokenStream();
    this.kind = statement();
  }

  /** Empty, after a look at the first tokens, if the statement is none of ours. */
  public static Option<BucketSyntax> parse(SqlBaseParser parser, String sql) {
    BucketSyntax syntax = new BucketSyntax(parser);
    if (syntax.kind.isEmpty()) {
      return Option.empty();
    }
    syntax.requireEnd(sql);
    return Option.apply(syntax);
  }

  public Kind kind() {
    return kind.orElseThrow();
  }

  /** The statement's name, partition clause or bucket clause, by the class of its rule. */
  public <T extends ParserRuleContext> Optional<T> part(Class<T> rule) {
    return Optional.ofNullable(getRuleContext(rule, 0));
  }

  private Optional<Kind> statement() {
    if (take("SHOW", "BUCKETS")) {
      return Optional.of(show());
    } else if (take("CHECK", "BUCKETS")) {
      tableAndPartition();
      return Optional.of(Kind.CHECK);
    } else if (take("REBUCKET", "TABLE")) {
      tableAndPartition();
      return Optional.of(take("DRY", "RUN") ? Kind.REBUCKET_DRY_RUN : Kind.REBUCKET);
    } else if (isAt(1, "ALTER", "TABLE") && altersClustering() && take("ALTER", "TABLE")) {
      addChild(parser.identifierReference());
      if (!take("NOT", "CLUSTERED")) {
        addChild(parser.bucketSpec());
      }
      return Optional.of(Kind.ALTER);
    }
    return Optional.empty();
  }

  /**
   * IN, FROM, DATABASE and SCHEMA may also be names, which nothing but a dot or a clause follows.
   */
  private Kind show() {
    if (isAtEnd(2) || isAt(2, ".") || isAt(2, "PARTITION") || !(take("IN") || take("FROM"))) {
      tableAndPartition();
      return Kind.SHOW_TABLE;
    }
    if (!isAtEnd(2) && !isAt(2, ".") && !take("DATABASE")) {
      take("SCHEMA");
    }
    addChild(parser.identifierReference());
    return Kind.SHOW_DATABASE;
  }

  private void tableAndPartition() {
    addChild(parser.identifierReference());
    if (isAt(1, "PARTITION")) {
      addChild(parser.partitionSpec());
    }
  }

  /** Whether the clause follows the table's name, which is a dotted one or IDENTIFIER(…). */
  private boolean altersClustering() {
    int after = 4;
    if (isAt(3, "IDENTIFIER", "(")) {
      for (int depth = 1; depth > 0 && !isAtEnd(++after); ) {
        depth += isAt(after, "(") ? 1 : 0;
        depth -= isAt(after, ")") ? 1 : 0;
      }
      after++;
    }
    while (isAt(after, ".")) {
      after += 2;
    }
    return isAt(after, "CLUSTERED") || isAt(after, "NOT", "CLUSTERED");
  }

  private void requireEnd(String sql) {
    while (isAt(1, ";")) {
      tokens.consume();
    }
    Token next = tokens.LT(1);
    if (next.getType() != Token.EOF) {
      throw BucketError.unchecked(
          new ParseException(
              Option.apply(sql),
              SparkParserUtils$.MODULE$.position(next),
              "PARSE_SYNTAX_ERROR",
              Interop.scalaMap(Map.of("error", "'" + next.getText() + "'", "hint", "")),
              new QueryContext[0]));
    }
  }

  private boolean take(String... words) {
    if (!isAt(1, words)) {
      return false;
    }
    for (int i = 0; i < words.length; i++) {
      tokens.consume();
    }
    return true;
  }

  /** Quoted names and strings keep their quotes, so they never pass for a word. */
  private boolean isAt(int position, String... words) {
    return IntStream.range(0, words.length)
        .allMatch(i -> words[i].equalsIgnoreCase(tokens.LT(position + i).getText()));
  }

  private boolean isAtEnd(int position) {
    return tokens.LA(position) == Token.EOF || isAt(position, ";");
  }
}
