package org.apache.spark.sql.catalyst.speedups;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.types.AtomicType;
import scala.collection.immutable.Seq;

/**
 * The source of the projections that only copy columns of atomic types, which is the same in every
 * session. The compiled classes stay in Spark's cache, which knows their class loaders.
 */
public final class ProjectionCode {
  private static final long MOST_CHARACTERS = 4 << 20;

  private static final Cache<List<Expression>, CodeAndComment> SOURCES =
      CacheBuilder.newBuilder()
          .maximumWeight(MOST_CHARACTERS)
          .weigher((List<Expression> columns, CodeAndComment code) -> code.body().length())
          .build();

  private ProjectionCode() {}

  /** A new projection, if the code for these expressions is known. */
  public static Optional<UnsafeProjection> reuse(Seq<Expression> expressions) {
    return keyOf(expressions)
        .map(SOURCES::getIfPresent)
        .map(code -> (UnsafeProjection) CodeGenerator.compile(code)._1().generate(new Object[0]));
  }

  /** The code must refer to no object. */
  public static void remember(Seq<Expression> expressions, CodeAndComment code) {
    keyOf(expressions).ifPresent(key -> SOURCES.put(key, code));
  }

  private static Optional<List<Expression>> keyOf(Seq<Expression> expressions) {
    return expressions.forall(
            each -> each instanceof BoundReference && each.dataType() instanceof AtomicType)
        ? Optional.of(List.copyOf(Interop.list(expressions)))
        : Optional.empty();
  }
}
