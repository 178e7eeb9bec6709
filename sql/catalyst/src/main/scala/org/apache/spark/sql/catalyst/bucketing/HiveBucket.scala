package org.apache.spark.sql.catalyst.bucketing

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode, FalseLiteral}
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.types.{DataType, IntegerType}

/** The bucket in which Hive puts a key: the SQL function `hive_bucket`. */
case class HiveBucket(scheme: HashScheme, count: Int, children: Seq[Expression])
    extends Expression {

  override def dataType: DataType = IntegerType
  override def nullable: Boolean = false
  override def foldable: Boolean = children.forall(_.foldable)
  override def prettyName: String = "hive_bucket"

  override def sql: String =
    children.map(_.sql).mkString(s"$prettyName(${scheme.hash.hiveVersion}, $count, ", ", ", ")")

  override def eval(input: InternalRow): Any = HiveBucketEvaluation.eval(this, input)

  override protected def doGenCode(ctx: CodegenContext, ev: ExprCode): ExprCode =
    ev.copy(code"${HiveBucketEvaluation.generate(this, ctx, ev.value.code)}", FalseLiteral)

  override protected def withNewChildrenInternal(keys: IndexedSeq[Expression]): HiveBucket =
    copy(children = keys)
}
