package org.apache.spark.sql.execution.bucketing.table.rewrite;

import java.sql.Timestamp;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;

/**
 * Tells which values of the hybrid Julian and Gregorian calendar come back from Spark's proleptic
 * Gregorian one. A Julian leap day such as 1500-02-29 does not.
 */
final class Calendars {
  private Calendars() {}

  static boolean keepsHybridDate(int days) {
    return RebaseDateTime.rebaseGregorianToJulianDays(
            RebaseDateTime.rebaseJulianToGregorianDays(days))
        == days;
  }

  static boolean keepsHybridTimestamp(Timestamp time) {
    return DateTimeUtils.toJavaTimestamp(DateTimeUtils.fromJavaTimestamp(time)).equals(time);
  }

  /** Whether a date or timestamp of Spark's is from before the calendars and zones agreed. */
  static boolean isAncient(Object value) {
    return value instanceof Integer days
        ? days < RebaseDateTime.lastSwitchGregorianDay()
        : (Long) value < RebaseDateTime.lastSwitchGregorianTs();
  }
}
