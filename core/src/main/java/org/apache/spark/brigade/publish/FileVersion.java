package org.apache.spark.brigade.publish;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.Collection;
import java.util.Set;

/** A file's name, length and time, which differ once another file has replaced it. */
public record FileVersion(String name, long length, long modified) {
  public static FileVersion ofDirectory(String name) {
    return new FileVersion(name, -1, 0);
  }

  @JsonIgnore
  public boolean isFile() {
    return length >= 0;
  }

  public FileVersion named(String other) {
    return new FileVersion(other, length, modified);
  }

  static Set<FileVersion> filesOf(Collection<FileVersion> entries) {
    return entries.stream().filter(FileVersion::isFile).collect(toSet());
  }
}
