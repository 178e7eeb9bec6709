package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;

/** Makes a random statement for a table's present rows. */
final class Statements {
  private record Condition(String sql, Predicate<StoredRow> holds) {
    Condition and(Condition other) {
      return new Condition(sql + " AND " + other.sql, holds.and(other.holds));
    }
  }

  private record Assignment(String sql, UnaryOperator<StoredRow> effect) {}

  private final TableDesign table;
  private final List<StoredRow> rows;
  private final Dice dice;

  Statements(TableDesign table, List<StoredRow> rows, Dice dice) {
    this.table = table;
    this.rows = rows;
    this.dice = dice;
  }

  Statement next() throws IOException {
    return switch (dice.below(10)) {
      case 0 -> rebucket();
      case 1, 2, 3, 4 -> delete();
      case 5, 6, 7 -> update();
      default -> new Merges(table, rows, dice).next();
    };
  }

  private Statement rebucket() {
    String layout = "ALTER TABLE %s CLUSTERED BY (k) SORTED BY (k) INTO %d BUCKETS";
    return new Statement(
        dice.oneIn(2) ? List.of(layout.formatted(table.name(), dice.between(1, 3))) : List.of(),
        "REBUCKET TABLE "
            + table.name()
            + (table.partitioned() && dice.oneIn(2) ? " PARTITION (p = 'a')" : ""),
        before -> before);
  }

  private Statement delete() {
    Condition where = condition();
    return new Statement(
        List.of(),
        "DELETE FROM %s WHERE %s".formatted(table.name(), where.sql),
        before -> before.stream().filter(where.holds.negate()).toList());
  }

  private Statement update() {
    Condition where = condition();
    Assignment set = assignment();
    return new Statement(
        List.of(),
        "UPDATE %s SET %s WHERE %s".formatted(table.name(), set.sql, where.sql),
        before ->
            before.stream()
                .map(row -> where.holds.test(row) ? set.effect.apply(row) : row)
                .toList());
  }

  private Assignment assignment() {
    int number = dice.below(8);
    int choice = table.risk() == Risk.NOT_NULL ? 0 : dice.below(table.partitioned() ? 5 : 4);
    return switch (choice) {
      case 0 -> new Assignment("d = NULL", row -> row.with("d", null));
      case 1 -> new Assignment("k = " + number, row -> row.with("k", Values.number(number)));
      case 4 -> new Assignment("p = 'b'", row -> row.with(StoredTable.PARTITION, "b"));
      default -> new Assignment("d = " + number, row -> row.with("d", Values.number(number)));
    };
  }

  /** The condition is built round one of the rows, so that most statements change something. */
  private Condition condition() {
    StoredRow chosen = dice.pick(rows);
    boolean onDouble = table.risk() == Risk.FALSE_STATISTICS || dice.oneIn(4);
    Condition condition = onDouble ? onDouble() : equal(dice.oneIn(3) ? "k" : table.id(), chosen);
    if (table.partitioned() && (table.risk() == Risk.SHARED_LOCATION || dice.oneIn(2))) {
      return condition.and(equal(StoredTable.PARTITION, chosen));
    }
    return condition;
  }

  private static Condition equal(String column, StoredRow chosen) {
    Object value = chosen.get(column);
    String name = column.equals(StoredTable.PARTITION) ? "p" : column;
    String literal = value instanceof String ? "'" + value + "'" : String.valueOf(value);
    return new Condition(
        name + (value == null ? " IS NULL" : " = " + literal),
        row -> Objects.equals(row.get(column), value));
  }

  /** In SQL -0.0 equals 0.0, and NaN is greater than every other number. */
  private Condition onDouble() {
    return switch (dice.below(6)) {
      case 0 -> new Condition("d IS NULL", row -> row.get("d") == null);
      case 1 -> onDouble("d = 0D", d -> d == 0);
      case 2 -> onDouble("d < 0D", d -> d < 0);
      case 3 -> onDouble("d > 2D", d -> d > 2 || Double.isNaN(d));
      case 4 -> onDouble("d = double('NaN')", Double::isNaN);
      default -> onDouble("d = 1.5D", d -> d == 1.5);
    };
  }

  private static Condition onDouble(String sql, DoublePredicate holds) {
    return new Condition(
        sql, row -> row.get("d") instanceof Number d && holds.test(d.doubleValue()));
  }
}
