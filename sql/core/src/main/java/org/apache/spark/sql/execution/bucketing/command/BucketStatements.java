package org.apache.spark.sql.execution.bucketing.command;

import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.catalyst.analysis.UnresolvedNamespace;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.parser.AstBuilder;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.SparkParserUtils$;
import scala.Option;

/**
 * Parses our statements with Spark's own rules for names, partitions and bucket clauses.
 *
 * <pre>
 * ALTER TABLE t (CLUSTERED BY … INTO n BUCKETS | NOT CLUSTERED)
 * SHOW BUCKETS (t [PARTITION (…)] | (IN | FROM) [DATABASE | SCHEMA] db)
 * CHECK BUCKETS t [PARTITION (…)]
 * REBUCKET TABLE t [PARTITION (…)] [DRY RUN]
 * </pre>
 */
public final class BucketStatements {
  private final SqlBaseParser parser;
  private final AstBuilder builder;
  private final String sql;

  private BucketStatements(SqlBaseParser parser, AstBuilder builder, String sql) {
    this.parser = parser;
    this.builder = builder;
    this.sql = sql;
  }

  /** Empty, after a look at the first tokens, if the statement is none of ours. */
  public static Option<LogicalPlan> parse(SqlBaseParser parser, AstBuilder builder, String sql) {
    return Interop.option(new BucketStatements(parser, builder, sql).statement());
  }

  private Optional<LogicalPlan> statement() {
    if (take("SHOW", "BUCKETS")) {
      return Optional.of(show());
    } else if (take("CHECK", "BUCKETS")) {
      LogicalPlan table = table("CHECK BUCKETS");
      return Optional.of(end(new CheckBuckets(partition()), table));
    } else if (take("REBUCKET", "TABLE")) {
      LogicalPlan table = table("REBUCKET TABLE");
      Map<String, String> partition = partition();
      Rebucket.Mode mode = take("DRY", "RUN") ? Rebucket.Mode.DRY_RUN : Rebucket.Mode.REWRITE;
      return Optional.of(end(new Rebucket(partition, mode), table));
    } else if (isAt(1, "ALTER", "TABLE") && altersClustering() && take("ALTER", "TABLE")) {
      LogicalPlan table = table("ALTER TABLE ... CLUSTERED");
      Optional<BucketSpec> spec =
          take("NOT", "CLUSTERED")
              ? Optional.empty()
              : Optional.of(builder.visitBucketSpec(parser.bucketSpec()));
      return Optional.of(end(new AlterClustering(spec), table));
    }
    return Optional.empty();
  }

  private LogicalPlan show() {
    if (isAtEnd(2) || isAt(2, ".") || isAt(2, "PARTITION") || !(take("IN") || take("FROM"))) {
      LogicalPlan table = table("SHOW BUCKETS");
      return end(new ShowBuckets(partition()), table);
    }
    if (!isAtEnd(2) && !isAt(2, ".") && !take("DATABASE")) {
      take("SCHEMA");
    }
    return end(
        new ShowBuckets(Map.of()),
        builder.withIdentClause(
            parser.identifierReference(), name -> new UnresolvedNamespace(name, false)));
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

  private LogicalPlan table(String command) {
    return builder.withIdentClause(
        parser.identifierReference(), name -> new UnresolvedTable(name, command, false));
  }

  private Map<String, String> partition() {
    return isAt(1, "PARTITION")
        ? Interop.javaMap(builder.visitNonOptionalPartitionSpec(parser.partitionSpec()))
        : Map.of();
  }

  private LogicalPlan end(BucketStatement statement, LogicalPlan subject) {
    while (isAt(1, ";")) {
      parser.getTokenStream().consume();
    }
    Token next = parser.getCurrentToken();
    if (next.getType() != Token.EOF) {
      throw BucketError.unchecked(
          new ParseException(
              Option.apply(sql),
              SparkParserUtils$.MODULE$.position(next),
              "PARSE_SYNTAX_ERROR",
              Interop.scalaMap(Map.of("error", "'" + next.getText() + "'", "hint", "")),
              new QueryContext[0]));
    }
    return new BucketCommand(
        statement,
        Interop.seq(Interop.list(DataTypeUtils.toAttributes(statement.schema()))),
        subject);
  }

  private boolean take(String... words) {
    if (!isAt(1, words)) {
      return false;
    }
    for (int i = 0; i < words.length; i++) {
      parser.getTokenStream().consume();
    }
    return true;
  }

  /** Quoted names and strings keep their quotes, so they never pass for a word. */
  private boolean isAt(int position, String... words) {
    return IntStream.range(0, words.length)
        .allMatch(
            i -> words[i].equalsIgnoreCase(parser.getTokenStream().LT(position + i).getText()));
  }

  private boolean isAtEnd(int position) {
    return parser.getTokenStream().LA(position) == Token.EOF || isAt(position, ";");
  }
}
