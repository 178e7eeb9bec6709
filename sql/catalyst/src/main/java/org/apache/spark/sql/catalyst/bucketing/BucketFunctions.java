package org.apache.spark.sql.catalyst.bucketing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.SimpleFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;

/** The SQL functions that Brigade adds to Spark's. */
public final class BucketFunctions {
  private BucketFunctions() {}

  public static void register(SimpleFunctionRegistry registry) {
    register(
        registry,
        "hive_bucket",
        "_FUNC_(version, count, key, ...) - Returns the bucket, from 0, in which Hive puts the "
            + "key under the given bucketing_version and bucket count.",
        BucketFunctions::hiveBucket);
    register(
        registry,
        "brigade_version",
        "_FUNC_() - Returns the version and the git revision of this build of Brigade.",
        BucketFunctions::brigadeVersion);
  }

  private static void register(
      SimpleFunctionRegistry registry,
      String name,
      String usage,
      Function<List<Expression>, Expression> builder) {
    String owner = BucketFunctions.class.getName();
    registry.internalRegisterFunction(
        new FunctionIdentifier(name),
        new ExpressionInfo(owner, null, name, usage, "", "", "", "", "4.1.1", "", "built-in"),
        arguments -> builder.apply(Interop.list(arguments)));
  }

  private static Expression brigadeVersion(List<Expression> arguments) {
    if (!arguments.isEmpty()) {
      throw wrongNumber("brigade_version", "0", arguments);
    }
    return Literal$.MODULE$.apply(BuildInfo.identity());
  }

  private static Expression hiveBucket(List<Expression> arguments) {
    if (arguments.size() < 3) {
      throw wrongNumber("hive_bucket", "> 2", arguments);
    }
    BucketHash hash = BucketHash.ofHiveVersion(constant(arguments.get(0), "version", 2));
    int count = constant(arguments.get(1), "count", Integer.MAX_VALUE);
    List<Expression> keys = arguments.subList(2, arguments.size());
    List<DataType> types = new ArrayList<>();
    for (Expression key : keys) {
      DataType type = KeyTypes.declared(key);
      KeyTypes.requireHashable(hash, key.sql(), type);
      types.add(type);
    }
    return HashScheme.of(hash, types).bucket(keys, count);
  }

  private static int constant(Expression argument, String name, int most) {
    if (argument.foldable()
        && argument.dataType() instanceof IntegralType
        && argument.eval(null) instanceof Number number
        && number.longValue() >= 1
        && number.longValue() <= most) {
      return number.intValue();
    }
    throw BucketError.HIVE_BUCKET_INVALID_ARGUMENT.refusal(
        Map.of("expected", "a constant integer from 1 to " + most + " as its " + name));
  }

  static RuntimeException wrongNumber(
      String function, String expected, List<Expression> arguments) {
    return BucketError.unchecked(
        QueryCompilationErrors.wrongNumArgsError(
            function, Interop.<Object>seq(List.of(expected)), arguments.size(), "", "", ""));
  }
}
