package org.apache.spark.sql.execution.bucketing.stock.speedups

import scala.reflect.ClassTag

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD

/** `RDD.collect` with a function that is no closure, and that Spark therefore does not clean. */
object Collect {
  def apply[T: ClassTag](rdd: RDD[T]): Array[T] =
    rdd.sparkContext.runJob(rdd, new ToArray[T]).flatten

  private class ToArray[T: ClassTag]
      extends ((TaskContext, Iterator[T]) => Array[T])
      with Serializable {
    override def apply(context: TaskContext, items: Iterator[T]): Array[T] = items.toArray
  }
}
