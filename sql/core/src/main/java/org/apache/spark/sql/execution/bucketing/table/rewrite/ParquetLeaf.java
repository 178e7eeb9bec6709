package org.apache.spark.sql.execution.bucketing.table.rewrite;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetColumn;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A primitive column of a Parquet file, with the type that the table declares for it.
 *
 * @param isMapKey whether its values are the keys of a map
 */
record ParquetLeaf(ColumnName name, ColumnDescriptor column, DataType declared, boolean isMapKey) {

  /** Finds each stored field as Spark's reader does, and throws if the table lacks one. */
  static List<ParquetLeaf> allOf(MessageType stored, StructType columns, SQLConf conf) throws Loss {
    ParquetToSparkSchemaConverter converter = new ParquetToSparkSchemaConverter(conf);
    StructType plain = CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns);
    List<ParquetLeaf> leaves = new ArrayList<>();
    boolean isCaseSensitive = conf.caseSensitiveAnalysis();
    FieldMatcher matcher = new FieldMatcher(plain, ColumnName.ROW, isCaseSensitive);
    for (Type field : stored.getFields()) {
      StructField declared = matcher.declared(field.getName());
      ColumnName name = ColumnName.ROW.field(declared.name());
      ParquetColumn row;
      try {
        row =
            converter.convertParquetColumn(
                new MessageType(stored.getName(), field), Option.apply(plain));
      } catch (Exception e) {
        throw Loss.ofStoredType(name, describe(field), declared.dataType());
      }
      new Walk(stored, isCaseSensitive, leaves)
          .field(row.children().head(), ColumnName.ROW, declared);
    }
    return leaves;
  }

  PrimitiveType type() {
    return column.getPrimitiveType();
  }

  /** Null for a plain number or binary. */
  @Nullable LogicalTypeAnnotation annotation() {
    return type().getLogicalTypeAnnotation();
  }

  /** The type that Spark would infer for the column. */
  DataType storedType(SQLConf conf) throws Loss {
    try {
      return new ParquetToSparkSchemaConverter(conf)
          .convert(new MessageType("row", type()))
          .apply(0)
          .dataType();
    } catch (Exception e) {
      throw lossOfType();
    }
  }

  Loss lossOfType() {
    return Loss.ofStoredType(name, describe(type()), declared);
  }

  private static String describe(Type type) {
    String kind =
        type.isPrimitive() ? type.asPrimitiveType().getPrimitiveTypeName().name() : "group";
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    return annotation == null ? kind : kind + " (" + annotation + ")";
  }

  private record Walk(MessageType schema, boolean isCaseSensitive, List<ParquetLeaf> leaves) {
    void field(ParquetColumn stored, ColumnName parent, StructField declared) throws Loss {
      Type type = typeOf(stored);
      boolean hasOtherId =
          type.getId() != null
              && ParquetUtils.hasFieldId(declared)
              && ParquetUtils.getFieldId(declared) != type.getId().intValue();
      if (hasOtherId) {
        throw Loss.ofUndeclaredColumn(parent.field(type.getName()));
      }
      value(stored, parent.field(declared.name()), declared.dataType(), false);
    }

    void value(ParquetColumn stored, ColumnName name, DataType type, boolean isMapKey) throws Loss {
      DataType declared = type instanceof UserDefinedType<?> custom ? custom.sqlType() : type;
      List<ParquetColumn> children = Interop.list(stored.children());
      if (stored.descriptor().isDefined()) {
        leaves.add(new ParquetLeaf(name, stored.descriptor().get(), declared, isMapKey));
      } else if (declared instanceof StructType struct
          && stored.sparkType() instanceof StructType) {
        FieldMatcher matcher = new FieldMatcher(struct, name, isCaseSensitive);
        for (ParquetColumn child : children) {
          field(child, name, matcher.declared(typeOf(child).getName()));
        }
      } else if (declared instanceof ArrayType array && stored.sparkType() instanceof ArrayType) {
        value(children.get(0), name.element(), array.elementType(), false);
      } else if (declared instanceof MapType map && stored.sparkType() instanceof MapType) {
        value(children.get(0), name.key(), map.keyType(), true);
        value(children.get(1), name.value(), map.valueType(), false);
      } else if (!(declared instanceof VariantType && isVariant(typeOf(stored)))) {
        throw Loss.ofStoredType(name, describe(typeOf(stored)), declared);
      }
    }

    private Type typeOf(ParquetColumn stored) {
      return schema.getType(Interop.list(stored.path()).toArray(String[]::new));
    }

    private static boolean isVariant(Type type) {
      return Set.of("metadata", "value", "typed_value")
          .containsAll(Lists.transform(type.asGroupType().getFields(), Type::getName));
    }
  }
}
