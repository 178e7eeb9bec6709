package org.apache.spark.sql.execution.bucketing.stock.speedups;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.xerial.snappy.Snappy;

/** Parquet's codecs, except that a Snappy page is decompressed from where it was read to. */
public final class SnappyPages implements CompressionCodecFactory {
  private final CompressionCodecFactory stock;

  public SnappyPages(Configuration conf) {
    stock = HadoopCodecs.newFactory(conf, 0);
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return stock.getCompressor(codec);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    BytesInputDecompressor streaming = stock.getDecompressor(codec);
    return codec == CompressionCodecName.SNAPPY ? new InOneCall(streaming) : streaming;
  }

  @Override
  public void release() {
    stock.release();
  }

  private record InOneCall(BytesInputDecompressor streaming) implements BytesInputDecompressor {
    /** Snappy writes as many bytes as its input says, without a look at the array's length. */
    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The offset and the position are heeded.
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      int length = Math.toIntExact(page.size());
      ByteBuffer input = page.toInputStream().slice(length);
      if (length > 0 && input.hasArray()) {
        int start = input.arrayOffset() + input.position();
        if (Snappy.uncompressedLength(input.array(), start, length) == size) {
          byte[] output = new byte[size];
          Snappy.uncompress(input.array(), start, length, output, 0);
          return BytesInput.from(output);
        }
      }
      return streaming.decompress(BytesInput.from(input), size);
    }

    @Override
    public void decompress(ByteBuffer input, int inputSize, ByteBuffer output, int size)
        throws IOException {
      streaming.decompress(input, inputSize, output, size);
    }

    /** The factory releases Parquet's decompressor. */
    @Override
    public void release() {}
  }
}
