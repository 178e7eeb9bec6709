package org.apache.spark.brigade.publish;

/**
 * Whether a committed write is finished or rolled back. The decision is stored before the first
 * step that rules out the other outcome.
 */
enum Decision {
  /** All new files are in place, and the old ones may go. */
  KEEP,
  /** All old files are in place, and the new ones may go. */
  UNDO
}
