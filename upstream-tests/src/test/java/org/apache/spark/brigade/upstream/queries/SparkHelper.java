package org.apache.spark.brigade.upstream.queries;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.apache.spark.sql.SQLQueryTestHelper;

/** The helper with which Spark's own suite reads and writes golden files. */
final class SparkHelper {
  /** It is a Scala trait. The methods that we call need none of its fields. */
  static final SQLQueryTestHelper INSTANCE =
      (SQLQueryTestHelper)
          Proxy.newProxyInstance(
              SparkHelper.class.getClassLoader(),
              new Class<?>[] {SQLQueryTestHelper.class},
              InvocationHandler::invokeDefault);

  private SparkHelper() {}
}
