package org.apache.spark.sql.execution.bucketing.operator;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.EmptyBlock$;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.bucketing.shim.Trees;
import org.apache.spark.sql.types.DataType;

/** Helpers for the operators that generate code. */
final class Generated {
  private Generated() {}

  /** Generates expressions over columns that stand in these variables. */
  static List<ExprCode> over(
      CodegenContext ctx,
      List<? extends Expression> expressions,
      List<? extends Attribute> columns,
      List<ExprCode> variables) {
    List<ExprCode> codes = new ArrayList<>();
    for (Expression expression : expressions) {
      ctx.INPUT_ROW_$eq(null);
      ctx.currentVars_$eq(Interop.seq(variables));
      codes.add(Trees.bind(expression, columns).genCode(ctx));
    }
    return codes;
  }

  /** Generates expressions over the columns of the row in this variable. */
  static List<ExprCode> overRow(
      CodegenContext ctx,
      List<? extends Expression> expressions,
      List<Attribute> columns,
      String row) {
    List<ExprCode> codes = new ArrayList<>();
    for (Expression expression : expressions) {
      ctx.INPUT_ROW_$eq(row);
      ctx.currentVars_$eq(null);
      codes.add(Trees.bind(expression, columns).genCode(ctx));
    }
    return codes;
  }

  /** Hands a row's variables to the operator above. */
  static String consume(CodegenSupport operator, CodegenContext ctx, List<ExprCode> output) {
    return operator.consume(ctx, Interop.seq(output), null);
  }

  /** The code of these variables, which then count as evaluated. */
  static String evaluate(List<ExprCode> variables) {
    String code = variables.stream().map(each -> each.code().toString()).collect(joining("\n"));
    variables.forEach(each -> each.code_$eq(EmptyBlock$.MODULE$));
    return code;
  }

  /** Fields of the generated class, one for each type. */
  static List<ExprCode> fields(CodegenContext ctx, List<DataType> types, String name) {
    return types.stream()
        .map(
            type ->
                ExprCode.apply(
                    JavaCode.isNullGlobal(field(ctx, "boolean", name + "IsNull", "")),
                    JavaCode.global(field(ctx, CodeGenerator.javaType(type), name, ""), type)))
        .toList();
  }

  /** A field, with the value that the expression has when the task starts, if one is given. */
  static String field(CodegenContext ctx, String type, String name, String initial) {
    return ctx.addMutableState(
        type, name, field -> initial.isEmpty() ? "" : field + " = " + initial + ";", true, true);
  }

  /** Adds a function, and returns the name to call it by. */
  static String function(CodegenContext ctx, String name, String parameters, String body) {
    String fresh = ctx.freshName(name);
    String code =
        "private void "
            + fresh
            + "("
            + parameters
            + ") throws java.io.IOException {\n"
            + body
            + "\n}";
    return ctx.addNewFunction(fresh, code, false);
  }

  static String assign(List<ExprCode> fields, List<ExprCode> values) {
    StringBuilder code = new StringBuilder();
    for (int i = 0; i < fields.size(); i++) {
      code.append(fields.get(i).isNull() + " = " + values.get(i).isNull() + ";\n");
      code.append(fields.get(i).value() + " = " + values.get(i).value() + ";\n");
    }
    return code.toString();
  }

  /** Stores values in fields, with copies of those that point into a reader's memory. */
  static String save(List<ExprCode> fields, List<ExprCode> values, List<DataType> types) {
    StringBuilder code = new StringBuilder(assign(fields, values));
    for (int i = 0; i < fields.size(); i++) {
      if (!CodeGenerator.isPrimitiveType(types.get(i))) {
        code.append(
            "if (!%s) %s = (%s) InternalRow.copyValue(%2$s);\n"
                .formatted(
                    fields.get(i).isNull(),
                    fields.get(i).value(),
                    CodeGenerator.javaType(types.get(i))));
      }
    }
    return code.toString();
  }

  /** A condition under which NULL equals NULL. */
  static String same(CodegenContext ctx, List<ExprCode> a, List<ExprCode> b, List<DataType> types) {
    return IntStream.range(0, types.size())
        .mapToObj(
            i ->
                "(%s ? %s : !%2$s && %s)"
                    .formatted(
                        a.get(i).isNull(),
                        b.get(i).isNull(),
                        ctx.genEqual(
                            types.get(i),
                            a.get(i).value().toString(),
                            b.get(i).value().toString())))
        .collect(joining(" && "));
  }

  static String anyNull(List<ExprCode> values) {
    return values.stream().map(value -> value.isNull().toString()).collect(joining(" || "));
  }

  static List<DataType> types(List<? extends Expression> expressions) {
    return expressions.stream().map(Expression::dataType).toList();
  }

  static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
    return Stream.<T>concat(first.stream(), second.stream()).toList();
  }
}
