package org.apache.spark.sql.execution.bucketing.rewrite;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.SerializableConfiguration;

/** Finds the bytes of a CSV or JSON file that its reader replaces or skips. */
record SkippedText(SerializableConfiguration conf, String charset, String comment)
    implements FileInspector {

  static FileInspector of(HadoopFsRelation relation, SerializableConfiguration conf) {
    CaseInsensitiveStringMap options =
        new CaseInsensitiveStringMap(Interop.javaMap(relation.options()));
    return new SkippedText(
        conf,
        options.getOrDefault("encoding", options.getOrDefault("charset", "UTF-8")),
        options.getOrDefault("comment", ""));
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) throws IOException {
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(
                CodecStreams.createInputStream(conf.value(), file.toPath()),
                Charset.forName(charset).newDecoder()))) {
      for (String line; (line = lines.readLine()) != null; ) {
        if (!comment.isEmpty() && line.startsWith(comment)) {
          return Optional.of("has comment lines");
        }
      }
      return Optional.empty();
    } catch (CharacterCodingException e) {
      return Optional.of("has bytes that are not valid " + charset);
    }
  }
}
