package org.apache.spark.sql.execution.bucketing.table.rewrite;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bytes of a text file that its reader replaces or skips.
 *
 * @param skipped finds them in a line. Null if the reader skips nothing
 * @param description says what {@code skipped} finds
 */
record TextLines(String charset, @Nullable Pattern skipped, String description)
    implements Serializable {
  /** For the options of Spark's CSV or JSON format. */
  static TextLines of(Map<String, String> options) {
    String comment = options.getOrDefault("comment", "");
    return new TextLines(
        options.getOrDefault("encoding", options.getOrDefault("charset", "UTF-8")),
        comment.isEmpty() ? null : Pattern.compile("^" + Pattern.quote(comment)),
        "comment lines");
  }

  BufferedReader open(OldFile file, Configuration conf) throws IOException {
    InputStream bytes = CodecStreams.createInputStream(conf, file.path());
    return new BufferedReader(
        new InputStreamReader(
            BOMInputStream.builder().setInputStream(bytes).get(),
            Charset.forName(charset).newDecoder()));
  }

  void requireAllRead(OldFile file, Configuration conf) throws IOException, Loss {
    try (BufferedReader lines = open(file, conf)) {
      for (String line; (line = lines.readLine()) != null; ) {
        if (skipped != null && skipped.matcher(line).find()) {
          throw Loss.ofMalformedText("has " + description);
        }
      }
    } catch (CharacterCodingException e) {
      throw Loss.ofMalformedText("has bytes that are not valid " + charset);
    }
  }
}
