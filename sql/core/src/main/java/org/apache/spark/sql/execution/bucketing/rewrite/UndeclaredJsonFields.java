package org.apache.spark.sql.execution.bucketing.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;

/** Finds what a JSON file has and its table lacks: a field at any depth, or a malformed record. */
record UndeclaredJsonFields(
    StructType columns,
    JSONOptions options,
    SerializableConfiguration conf,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> strict)
    implements FileInspector {

  static FileInspector of(HadoopFsRelation relation, SerializableConfiguration conf) {
    SQLConf session = relation.sparkSession().sessionState().conf();
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Interop.javaMap(relation.options()));
    options.put("mode", "FAILFAST");
    StructType columns = relation.dataSchema();
    return new UndeclaredJsonFields(
        columns,
        new JSONOptions(
            relation.options(),
            session.sessionLocalTimeZone(),
            session.columnNameOfCorruptRecord()),
        conf,
        relation
            .fileFormat()
            .buildReaderWithPartitionValues(
                relation.sparkSession(),
                columns,
                new StructType(),
                columns,
                Interop.emptySeq(),
                Interop.scalaMap(options),
                conf.value()));
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) throws IOException {
    try {
      for (scala.collection.Iterator<InternalRow> rows = strict.apply(file); rows.hasNext(); ) {
        rows.next();
      }
    } catch (Exception e) {
      if (e instanceof SparkThrowable known
          && String.valueOf(known.getCondition()).startsWith("MALFORMED")) {
        return Optional.of("has a record that is malformed, or does not fit the table's types");
      }
      throw e;
    }
    Charset charset = Interop.optional(options.encoding()).map(Charset::forName).orElse(UTF_8);
    try (InputStream in = CodecStreams.createInputStream(conf.value(), file.toPath());
        JsonParser parser =
            options.encoding().isDefined()
                ? options.buildJsonFactory().createParser(new InputStreamReader(in, charset))
                : options.buildJsonFactory().createParser(in)) {
      ObjectMapper json =
          new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
      while (parser.nextToken() != null) {
        Optional<String> field = undeclared(json.readTree(parser), columns);
        if (field.isPresent()) {
          return Optional.of("has the field " + field.get().substring(1));
        }
      }
    }
    return Optional.empty();
  }

  /** Spark matches the names in their exact case, and a string takes any JSON as it is. */
  private static Optional<String> undeclared(JsonNode value, DataType type) {
    if (value.isObject() && type instanceof StructType fields) {
      return value
          .propertyStream()
          .filter(field -> !field.getValue().isNull())
          .flatMap(
              field ->
                  (fields.getFieldIndex(field.getKey()).isDefined()
                          ? undeclared(field.getValue(), fields.apply(field.getKey()).dataType())
                          : Optional.of(", which the table does not declare"))
                          .map(rest -> "." + QuotingUtils.quoteIfNeeded(field.getKey()) + rest)
                          .stream())
          .findFirst();
    }
    if (value.isValueNode() && TextValues.isTooPrecise(value.asText(), type)) {
      return Optional.of(" with the value '" + value.asText() + "', which its type cuts short");
    }
    DataType inner =
        type instanceof ArrayType array
            ? array.elementType()
            : type instanceof MapType map ? map.valueType() : type;
    return value.valueStream().flatMap(child -> undeclared(child, inner).stream()).findFirst();
  }
}
