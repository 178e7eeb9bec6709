package org.apache.spark.brigade;

/** What a stage does with its rows once they are in their buckets and in order. */
public enum StageKind {
  QUERY(Weights.PROCESS),
  WRITE(Weights.ENCODE);

  /** The cost for each byte. */
  final double weight;

  StageKind(double weight) {
    this.weight = weight;
  }
}
