package org.apache.spark.brigade;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HiveHashTest {
  @ParameterizedTest
  @EnumSource(names = {"HIVE_1", "HIVE_2"})
  void hashesACompactDecimalLikeAWideOne(BucketHash version) {
    HiveHash hash = HiveHash.of(version);
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      long unscaled = (random.nextLong() >> (8 + random.nextInt(56))) * (i % 3 == 0 ? 10 : 1);
      int scale = random.nextInt(6);
      assertThat(hash.ofDecimal(unscaled, scale))
          .as("%d at scale %d", unscaled, scale)
          .isEqualTo(hash.ofDecimal(BigDecimal.valueOf(unscaled, scale)));
    }
  }

  @Test
  void hashesANumberInVersion2AsItsBigEndianBytes() {
    HiveHash hash = HiveHash.of(BucketHash.HIVE_2);
    for (long value : new Random(2).longs(1000).toArray()) {
      byte[] bytes = ByteBuffer.allocate(8).putLong(value).array();
      assertThat(hash.ofLong(value)).isEqualTo(hash.ofString(bytes, 8, HiveHash.Bytes.OF_ARRAY));
      assertThat(hash.ofInt((int) (value >> 32)))
          .isEqualTo(hash.ofString(bytes, 4, HiveHash.Bytes.OF_ARRAY));
      assertThat(hash.ofShort((short) (value >> 48)))
          .isEqualTo(hash.ofString(bytes, 2, HiveHash.Bytes.OF_ARRAY));
    }
  }
}
