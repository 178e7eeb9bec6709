package org.apache.spark.sql.execution.bucketing.campaign.queries;

/** An expression that makes a BIGINT of a value, and throws if a second number is zero. */
enum Hazard {
  DIVISION("(VALUE div NUMBER)"),
  REMAINDER("(VALUE % NUMBER)"),
  CAST("bigint(concat(VALUE, repeat('x', int(NUMBER = 0))))"),
  OVERFLOW("((9223372036854775807 + int(NUMBER = 0)) % 7 + VALUE)"),
  // These two throw without ANSI mode too.
  INDEX("element_at(array(VALUE, 7), int(sign(NUMBER)))"),
  RAISE("if(NUMBER = 0, raise_error('zero'), VALUE)");

  private final String formula;

  Hazard(String formula) {
    this.formula = formula;
  }

  String of(String value, String number) {
    return formula.replace("VALUE", "(" + value + ")").replace("NUMBER", "(" + number + ")");
  }
}
