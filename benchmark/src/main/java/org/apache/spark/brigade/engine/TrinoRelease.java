package org.apache.spark.brigade.engine;

import java.nio.file.Path;
import java.util.List;

/**
 * An installed release of Trino, and what it needs that other releases do not.
 *
 * @param home the folder that holds {@code lib} and {@code plugin/hive}
 * @param javaHome a JDK that the release runs on
 * @param catalogSettings lines for the properties file of the Hive catalog
 */
public record TrinoRelease(Path home, Path javaHome, List<String> catalogSettings) {}
