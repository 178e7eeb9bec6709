package org.apache.spark.brigade.publish.model;

/** What happens to a process at one of its calls. */
enum Fault {
  CRASH_BEFORE,
  CRASH_AFTER,
  /** The call fails without effect. */
  LOST_REQUEST,
  /** The call takes effect, and fails. */
  LOST_REPLY,
  /** This call and some after it fail without effect. */
  OUTAGE,
  /** The whole process stands still once the call has returned. */
  STALL,
  /** It stands still with the call on its way, which then lands late. */
  LATE_CALL
}
