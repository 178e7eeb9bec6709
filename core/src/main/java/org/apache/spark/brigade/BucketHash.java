package org.apache.spark.brigade;

/** The function that sends a key to its bucket. All three end in a modulo by the bucket count. */
public enum BucketHash {
  SPARK("spark"),
  HIVE_1("hive1"),
  HIVE_2("hive2");

  private final String label;

  BucketHash(String label) {
    this.label = label;
  }

  /** The hash that a {@code bucketing_version} stands for. */
  public static BucketHash ofHiveVersion(int version) {
    return switch (version) {
      case 1 -> HIVE_1;
      case 2 -> HIVE_2;
      default -> throw new IllegalArgumentException("Unknown bucketing version " + version);
    };
  }

  static BucketHash ofLabel(String label) {
    for (BucketHash hash : values()) {
      if (hash.label.equals(label)) {
        return hash;
      }
    }
    throw new IllegalArgumentException("Unknown hash " + label);
  }

  public boolean isHive() {
    return this != SPARK;
  }

  public int hiveVersion() {
    return switch (this) {
      case HIVE_1 -> 1;
      case HIVE_2 -> 2;
      case SPARK -> throw new IllegalStateException("Spark's hash has no bucketing version");
    };
  }

  /** The name in plans and in stored labels. */
  public String label() {
    return label;
  }
}
