package org.apache.spark.sql.execution.bucketing.stock.speedups;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * Buffers the rows that one thread writes to a shuffle or a spill. Java's {@code DataOutputStream}
 * over a {@code BufferedOutputStream} takes three locks for each.
 */
public final class RowOutputStream extends OutputStream {
  private static final int BUFFER_BYTES = 8192;

  private final OutputStream out;
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
  private boolean closed;

  public RowOutputStream(OutputStream out) {
    this.out = out;
  }

  /** High byte first, as {@code DataInputStream} reads it. */
  public void writeInt(int value) throws IOException {
    makeRoom(Integer.BYTES);
    buffer.putInt(value);
  }

  @Override
  public void write(int value) throws IOException {
    makeRoom(1);
    buffer.put((byte) value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    makeRoom(length);
    if (length > BUFFER_BYTES) {
      out.write(bytes, offset, length);
    } else {
      buffer.put(bytes, offset, length);
    }
  }

  @Override
  public void flush() throws IOException {
    makeRoom(BUFFER_BYTES);
    out.flush();
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (out) {
        flush();
      }
    }
  }

  private void makeRoom(int length) throws IOException {
    if (length > buffer.remaining() && buffer.position() > 0) {
      out.write(buffer.array(), 0, buffer.position());
      buffer.clear();
    }
  }
}
