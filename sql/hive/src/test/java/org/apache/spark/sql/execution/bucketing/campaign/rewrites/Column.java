package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;

/**
 * A column as the table declares it and as its files store it.
 *
 * @param stored the type in the format's own notation. In Parquet's, {@code %s} stands for the name
 * @param values makes a value: a string that the writer parses, a list of an array's elements or of
 *     a struct's fields, or for a map a list of pairs
 */
record Column(String name, String declared, String stored, Function<Dice, Object> values) {
  Column named(String other) {
    return new Column(other, declared, stored, values);
  }

  /** Makes a value that is sometimes NULL. */
  Object valueOrNull(Dice dice) {
    return dice.oneIn(8) ? null : values.apply(dice);
  }

  /** Puts this column's type into an array, a map or a struct. Text has no nested types here. */
  Column nested(Format format, Dice dice) {
    if (format == Format.TEXT) {
      return this;
    }
    return switch (dice.below(3)) {
      case 0 -> inArray(format, dice);
      case 1 -> inMap(format);
      default -> inStruct(format, dice.pick("item", "ITEM"), dice.pick("", ", later: INT"));
    };
  }

  private Column inArray(Format format, Dice dice) {
    String[] names = dice.pick("list element", "list item", "bag array_element").split(" ");
    return new Column(
        name,
        "ARRAY<" + declared + ">",
        format == Format.ORC
            ? "array<" + stored + ">"
            : "optional group %%s (LIST) { repeated group %s { %s } }"
                .formatted(names[0], stored.formatted(names[1])),
        each -> each.oneIn(8) ? List.of() : Arrays.asList(values.apply(each), valueOrNull(each)));
  }

  private Column inMap(Format format) {
    return new Column(
        name,
        "MAP<STRING, " + declared + ">",
        format == Format.ORC
            ? "map<string," + stored + ">"
            : "optional group %s (MAP) { repeated group key_value { required binary key (STRING); "
                + stored.formatted("value")
                + " } }",
        each ->
            List.of(Arrays.asList("x", values.apply(each)), Arrays.asList("y", valueOrNull(each))));
  }

  /** The struct's field is declared as {@code item}, whatever name it is stored under. */
  Column inStruct(Format format, String storedName, String furtherDeclared) {
    return new Column(
        name,
        "STRUCT<n: INT, item: " + declared + furtherDeclared + ">",
        format == Format.ORC
            ? "struct<n:int," + storedName + ":" + stored + ">"
            : "optional group %s { optional int32 n; " + stored.formatted(storedName) + " }",
        each -> Arrays.asList("7", valueOrNull(each)));
  }
}
