package org.apache.spark.brigade.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LimitTiesTest {
  @Test
  void extendsTheLastOrderBy() {
    String head = "SELECT a, rank() OVER (ORDER BY b) FROM t\nORDER BY a";
    assertThat(LimitTies.breakTies(head + "\nLIMIT 100\n", 2, "DESC"))
        .isEqualTo(head + ", 1 DESC, 2 DESC\nLIMIT 100\n");
  }

  @Test
  void leavesALimitWithoutAnOrder() {
    String sql = "SELECT count(*) FROM t LIMIT 100";
    assertThat(LimitTies.breakTies(sql, 1, "ASC")).isEqualTo(sql);
  }
}
