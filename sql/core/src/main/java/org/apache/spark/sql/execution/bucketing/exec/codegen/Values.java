package org.apache.spark.sql.execution.bucketing.exec.codegen;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/** Variables for some expressions, and the statements that must run before they are read. */
public record Values(String code, List<ExprCode> variables) {
  /** Evaluates expressions over columns in these variables, reading only those that they use. */
  public static Values of(
      CodegenContext ctx,
      List<? extends Expression> expressions,
      List<Attribute> columns,
      List<ExprCode> input) {
    AttributeSet used = AttributeSet$.MODULE$.apply(Interop.<Expression>seq(expressions));
    String readColumns =
        Generated.evaluate(
            IntStream.range(0, columns.size())
                .filter(i -> used.contains(columns.get(i)))
                .mapToObj(input::get)
                .toList());
    List<ExprCode> variables = Generated.over(ctx, expressions, columns, input);
    return new Values(readColumns + Generated.evaluate(variables), variables);
  }

  /** The variable of a single expression. */
  public ExprCode only() {
    return variables.get(0);
  }
}
