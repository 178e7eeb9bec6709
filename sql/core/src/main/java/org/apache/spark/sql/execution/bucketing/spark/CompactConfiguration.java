package org.apache.spark.sql.execution.bucketing.spark;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * A copy of a Hadoop configuration that is serialized without the names of the files that its
 * properties came from. A plain {@link Configuration} reads it back.
 */
public final class CompactConfiguration extends Configuration {
  public CompactConfiguration(Configuration conf) {
    super(conf);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Map<Object, Object> properties = getProps();
    WritableUtils.writeVInt(out, properties.size());
    for (Map.Entry<Object, Object> property : properties.entrySet()) {
      Text.writeString(out, (String) property.getKey());
      Text.writeString(out, (String) property.getValue());
      WritableUtils.writeCompressedStringArray(out, null);
    }
  }
}
