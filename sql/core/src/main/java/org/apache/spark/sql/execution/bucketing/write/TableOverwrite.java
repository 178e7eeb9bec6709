package org.apache.spark.sql.execution.bucketing.write;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.bucketing.catalog.CatalogEntries;
import org.apache.spark.sql.execution.bucketing.catalog.NewTables;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.shim.CatalogShim;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Runs {@code saveAsTable} in overwrite mode on a bucketed table. Stock Spark drops the table and
 * then runs the query. We write the new table's files first, in an insert whose journal begins with
 * a {@link Replacement}.
 */
public final class TableOverwrite {
  private static final TreeNodeTag<CatalogTable> NEW_TABLE = new TreeNodeTag<>("newTable");

  private TableOverwrite() {}

  /** Whether there is a bucketed table of this name, and the declared one is made of files too. */
  public static boolean handles(SparkSession session, CatalogTable declared) {
    SessionCatalog catalog = session.sessionState().catalog();
    return catalog.tableExists(declared.identifier())
        && TableLayouts.isBucketed(CatalogEntries.table(catalog, declared.identifier()))
        && (DDLUtils.isHiveTable(declared)
            || source(session, declared, Map.of()).providingInstance() instanceof FileFormat);
  }

  /** For a Spark-native table. */
  public static Seq<Row> run(SparkSession session, CatalogTable declared, LogicalPlan query)
      throws IOException {
    return run(
        session,
        declared,
        query,
        table ->
            source(session, table, Map.of("path", CatalogUtils.URIToString(table.location())))
                .planForWriting(SaveMode.Overwrite, query));
  }

  /** {@code insert} gives the command that writes the query's rows to the new table. */
  public static Seq<Row> run(
      SparkSession session,
      CatalogTable declared,
      LogicalPlan query,
      Function1<CatalogTable, LogicalPlan> insert)
      throws IOException {
    SessionState state = session.sessionState();
    CatalogTable old = CatalogEntries.table(state.catalog(), declared.identifier());
    StructType schema =
        CharVarcharUtils.getRawSchema(
            org.apache.spark.sql.catalyst.util.package$.MODULE$.removeInternalMetadata(
                query.schema().asNullable()),
            state.conf());
    CatalogTable table =
        CatalogShim.withLocationAndSchema(
            declared.bucketSpec().isDefined() ? NewTables.versioned(declared) : declared,
            location(session, declared).toUri(),
            schema);
    Destination destination = Destination.of(session, table);
    if (!destination.liesIn(old)) {
      state.catalog().validateTableLocation(table);
    }
    if (!CatalogEntries.takesFilesOf(table, old)
        || table.schema().length() != old.schema().length()) {
      rehearse(destination, table);
    }
    LogicalPlan command =
        state.executePlan(insert.apply(table), CommandExecutionMode.SKIP()).analyzed();
    command.setTagValue(NEW_TABLE, table);
    state.executePlan(command, CommandExecutionMode.ALL()).assertCommandExecuted();
    return Interop.emptySeq();
  }

  /** Brings back a table whose overwrite was killed between dropping and creating it. */
  public static void finishInterrupted(SparkSession session, CatalogTable declared)
      throws IOException {
    if (declared.bucketSpec().isEmpty()
        || session.sessionState().catalog().tableExists(declared.identifier())) {
      return;
    }
    Destination destination =
        Destination.of(session, declared, location(session, declared), new StructType());
    for (Path folder : Workspace.folders(destination)) {
      if (Journal.read(destination.fileSystem(), folder).map(Journal::replacement).isPresent()) {
        Publisher.exclusively(destination, table -> table);
        return;
      }
    }
  }

  /** The table that this insert is to put in the place of the present one. */
  static Optional<CatalogTable> newTable(V1WriteCommand command) {
    return Interop.optional(((LogicalPlan) command).getTagValue(NEW_TABLE));
  }

  /**
   * Only the catalog knows which columns it takes, and once the old rows are gone it is too late.
   */
  private static void rehearse(Destination destination, CatalogTable table) throws IOException {
    TableIdentifier name =
        table
            .identifier()
            .copy(
                "brigade_" + UUID.randomUUID().toString().replace('-', '_'),
                table.identifier().database(),
                table.identifier().catalog());
    try (Workspace workspace = Workspace.open(destination)) {
      CatalogEntries.create(
          destination.catalog(),
          CatalogEntries.external(TableDefinition.of(table).toTable(name, workspace.folder())));
      destination.catalog().dropTable(name, false, false);
    }
  }

  private static Path location(SparkSession session, CatalogTable declared) throws IOException {
    SessionCatalog catalog = session.sessionState().catalog();
    Path path =
        new Path(
            declared.storage().locationUri().isDefined()
                ? declared.location()
                : catalog.defaultTablePath(declared.identifier()));
    Configuration conf =
        session.sessionState().newHadoopConfWithOptions(declared.storage().properties());
    return path.getFileSystem(conf).makeQualified(path);
  }

  private static DataSource source(
      SparkSession session, CatalogTable table, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(Interop.javaMap(table.storage().properties()));
    options.putAll(more);
    return new DataSource(
        session,
        table.provider().get(),
        Interop.emptySeq(),
        Option.empty(),
        table.partitionColumnNames(),
        table.bucketSpec(),
        Interop.scalaMap(options),
        Option.empty());
  }
}
