package org.apache.spark.sql.catalyst.bucketing;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.brigade.BucketHash;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.types.DataType;

/**
 * A hash applied to keys of given types. Equal keys get the same bucket under equal schemes.
 *
 * @param zone the driver's, so that all executors hash a timestamp alike
 */
public record HashScheme(BucketHash hash, List<DataType> keyTypes, ZoneId zone)
    implements Serializable {

  /** The scheme for keys with these declared types. */
  public static HashScheme of(BucketHash hash, List<DataType> declaredTypes) {
    List<DataType> types = declaredTypes.stream().map(t -> KeyTypes.normalize(hash, t)).toList();
    return new HashScheme(hash, types, ZoneId.systemDefault());
  }

  public Partitioning partitioning(List<? extends Expression> keys, int count) {
    return hash.isHive()
        ? new HivePartitioning(Interop.seq(keys), count, this)
        : new HashPartitioning(Interop.seq(keys), count);
  }

  /** The expression that gives a row's bucket. */
  public Expression bucket(List<? extends Expression> keys, int count) {
    return hash.isHive()
        ? new HiveBucket(this, count, Interop.seq(keys))
        : new HashPartitioning(Interop.seq(keys), count).partitionIdExpression();
  }

  @Override
  public String toString() {
    return hash.label();
  }
}
