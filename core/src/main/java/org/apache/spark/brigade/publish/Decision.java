package org.apache.spark.brigade.publish;

/**
 * Which way a committed write goes. It is recorded before the first step that rules out the other.
 */
enum Decision {
  /** All new files are in place, and the old ones may go. */
  KEEP,
  /** All old files are in place, and the new ones may go. */
  UNDO
}
