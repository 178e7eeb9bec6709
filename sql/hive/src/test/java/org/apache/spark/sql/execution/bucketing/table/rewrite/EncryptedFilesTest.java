package org.apache.spark.sql.execution.bucketing.table.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.InMemoryKeystore;
import org.apache.orc.impl.CryptoUtils;
import org.apache.parquet.crypto.keytools.KmsClient;
import org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory;
import org.apache.spark.sql.execution.bucketing.testing.ExternalTable;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An encrypted file is replaced only by one that is encrypted alike. */
class EncryptedFilesTest {
  private static final Warehouse DB = new Warehouse();
  private static final String COLUMNS = "k BIGINT, secret STRING";
  private static final String ROWS = "id AS k, concat('s', id) AS secret";
  private static final Map<String, String> PARQUET_KEYS =
      Map.of(
          "parquet.crypto.factory.class",
          PropertiesDrivenCryptoFactory.class.getName(),
          "parquet.encryption.kms.client.class",
          Kms.class.getName());

  private final ExternalTable table = new ExternalTable(DB);

  /** A key service that wraps nothing, and so knows every master key. */
  public static final class Kms implements KmsClient {
    @Override
    public void initialize(Configuration conf, String id, String url, String token) {}

    @Override
    public String wrapKey(byte[] key, String masterKey) {
      return Base64.getEncoder().encodeToString(key);
    }

    @Override
    public byte[] unwrapKey(String wrapped, String masterKey) {
      return Base64.getDecoder().decode(wrapped);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void parquetNeedsTheSameMasterKeys(boolean hasPlainFooter) {
    Map<String, String> options = new HashMap<>(PARQUET_KEYS);
    options.put("parquet.encryption.footer.key", "footer");
    options.put("parquet.encryption.column.keys", "people:secret");
    options.put("parquet.encryption.plaintext.footer", String.valueOf(hasPlainFooter));
    table.write("parquet", ROWS, options);
    table.create(COLUMNS, "STORED AS PARQUET", 1);
    table.assertRefused("cannot decrypt");
    DB.with(
        PARQUET_KEYS,
        () -> {
          Map<String, String> remedy = settingsIn(table.assertRefused("the column secret"));
          DB.with(
              Maps.transformValues(remedy, value -> value.replace("people", "public")),
              () -> table.assertRefused("the column secret"));
          DB.with(remedy, () -> table.assertRewritten(10));
        });
    assertThatThrownBy(() -> DB.run("SELECT max(secret) FROM " + table.name))
        .hasStackTraceContaining("ParquetCryptoRuntimeException");
  }

  @Test
  void noOverwriteIsAdvisedBesideAnEncryptedFile() {
    Map<String, String> options = new HashMap<>(PARQUET_KEYS);
    options.put("parquet.encryption.uniform.key", "people");
    table.write("parquet", "id + 10 AS k", options);
    table.write("parquet", ROWS);
    table.create("k BIGINT", "STORED AS PARQUET", 1);
    DB.with(
        PARQUET_KEYS,
        () ->
            assertThat(
                    DB.refuses(
                        "DELETE FROM " + table.name + " WHERE k = 1",
                        "BUCKET_REWRITE_WOULD_LOSE_DATA"))
                .contains("(UNDECLARED_COLUMN)")
                .doesNotContain("OVERWRITE"));
  }

  @Test
  void orcNeedsTheKeyAndTheSameMask() throws IOException {
    Map<String, String> keys = Map.of("orc.key.provider", "memory");
    Configuration conf = new Configuration(false);
    keys.forEach(conf::set);
    ((InMemoryKeystore) CryptoUtils.getKeyProvider(conf, new SecureRandom()))
        .addKey("people", EncryptionAlgorithm.AES_CTR_128, new byte[16]);
    DB.with(keys, () -> table.write("orc", ROWS, Map.of("orc.encrypt", "people:secret")));
    table.create(COLUMNS, "STORED AS ORC", 1);
    table.assertRefused("the key people, which this session lacks");
    DB.with(
        keys,
        () -> {
          Map<String, String> remedy = settingsIn(table.assertRefused("the column secret"));
          DB.with(
              Map.of("orc.encrypt", "people:secret", "orc.mask", "sha256:secret"),
              () -> table.assertRefused("same key and mask"));
          DB.with(remedy, () -> table.assertRewritten(10));
        });
    assertThat(DB.run("TABLE " + table.name).column("secret")).hasSize(10).containsOnlyNulls();
  }

  /** The settings that a refusal gives as its remedy. */
  private static Map<String, String> settingsIn(String refusal) {
    Map<String, String> settings = new HashMap<>();
    Matcher setting = Pattern.compile("((?:parquet|orc)\\.[a-z.]+)=(\\S+)").matcher(refusal);
    while (setting.find()) {
      settings.put(setting.group(1), setting.group(2));
    }
    return settings;
  }
}
