package org.apache.spark.brigade;

import java.util.PriorityQueue;

/** Works out when a stage ends, if each task in turn goes to the first core that is free. */
final class Schedule {
  private final int cores;
  private final PriorityQueue<Double> busyUntil = new PriorityQueue<>();
  private double end;

  Schedule(int cores) {
    this.cores = cores;
  }

  void add(double task) {
    double until = (busyUntil.size() < cores ? 0 : busyUntil.remove()) + task;
    busyUntil.add(until);
    end = Math.max(end, until);
  }

  double end() {
    return end;
  }
}
