package org.apache.spark.brigade.publish;

import java.io.IOException;

/** The writer has missed its heartbeat for so long that another may have taken the table's lock. */
public final class LockLostException extends IOException {
  private static final long serialVersionUID = 1;

  LockLostException(String root) {
    super("The lock of " + root + " has lapsed");
  }
}
