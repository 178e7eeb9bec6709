package org.apache.spark.sql.catalyst.bucketing;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.apache.spark.ErrorClassesJsonReader;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Brigade's error conditions. Their messages are in {@code error/brigade-error-conditions.json}.
 */
public enum BucketError {
  BRIGADE_EXECUTOR_MISMATCH,
  BUCKET_COMMAND_UNSUPPORTED_TABLE,
  BUCKET_FILE_MISLABELLED,
  BUCKET_FUNCTION_INVALID_ARGUMENT,
  BUCKET_JOURNAL_DAMAGED,
  BUCKET_KEY_NOT_HASHABLE,
  BUCKET_LABEL_INVALID,
  BUCKET_PROPERTY_RESERVED,
  BUCKET_PUBLISH_INCOMPLETE,
  BUCKET_REWRITE_WOULD_LOSE_DATA,
  BUCKET_TABLE_LOCKED,
  BUCKET_VERSION_WITHOUT_EFFECT,
  BUCKET_WRITE_CONFLICT,
  BUCKET_WRITE_PENDING,
  BUCKET_WRITE_UNDONE,
  BUCKET_WRITE_UNSUPPORTED,
  EVENT_LOGS_NOT_FOUND,
  HIVE_BUCKET_INVALID_ARGUMENT,
  UNKNOWN_BUCKETING_VERSION;

  private static final class Messages {
    static final ErrorClassesJsonReader READER =
        new ErrorClassesJsonReader(
            Interop.seq(
                List.of(
                    requireNonNull(
                        BucketError.class.getResource("/error/brigade-error-conditions.json")))));
  }

  /** A failure of a statement that had begun to run. */
  public static final class Failure extends RuntimeException implements SparkThrowable {
    private static final long serialVersionUID = 1;

    private final BucketError error;
    private final Map<String, String> parameters;

    private Failure(BucketError error, Map<String, String> parameters, @Nullable Throwable cause) {
      super(error.message(parameters), cause);
      this.error = error;
      this.parameters = Map.copyOf(parameters);
    }

    @Override
    public String getCondition() {
      return error.name();
    }

    @Override
    public String getSqlState() {
      return error.sqlState();
    }

    @Override
    public String getDefaultMessageTemplate() {
      return error.template();
    }

    @Override
    public Map<String, String> getMessageParameters() {
      return parameters;
    }
  }

  public Failure failure(Map<String, String> parameters) {
    return new Failure(this, parameters, null);
  }

  public Failure failure(Map<String, String> parameters, Throwable cause) {
    return new Failure(this, parameters, cause);
  }

  /** Refuses a statement with an {@link AnalysisException}. Use as {@code throw X.refusal(…)}. */
  public RuntimeException refusal(Map<String, String> parameters) {
    return unchecked(
        new AnalysisException(
            name(),
            sqlState(),
            template(),
            Interop.scalaMap(parameters),
            Option.empty(),
            Option.apply(message(parameters))));
  }

  /** Throws one of Spark's exceptions, which are checked only in Java's eyes, as it is. */
  public static RuntimeException unchecked(Throwable exception) {
    Platform.throwException(exception);
    return new IllegalStateException(exception);
  }

  private String message(Map<String, String> parameters) {
    String text =
        Messages.READER.getErrorMessage(
            name(), Interop.scalaMap(Map.<String, Object>copyOf(parameters)));
    return "[" + name() + "] " + text + " SQLSTATE: " + sqlState();
  }

  private String template() {
    return Messages.READER.getMessageTemplate(name());
  }

  private String sqlState() {
    return Messages.READER.getSqlState(name());
  }
}
