package org.apache.spark.sql.execution.bucketing.stock.speedups;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.bucketing.Template;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.bucketing.exec.codegen.Generated;
import org.apache.spark.sql.execution.bucketing.exec.scan.StringWords;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Finds the aggregation buffer of a hash aggregate's first few hundred groups by a few words, where
 * Spark's first-level map would copy and hash a string byte by byte, and compare it in a row.
 * Generated code calls this class.
 *
 * <p>A number is one word, and a short string two. The buffers are those of that map, which neither
 * moves nor spills them.
 */
public final class GroupCache {
  /** What {@link #find} returns if another group has the slot. */
  public static final int NO_ROOM = Integer.MIN_VALUE;

  private static final int WORDS = 4;
  private static final int SLOT_BITS = 10;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final long[] words = new long[WORDS << SLOT_BITS];
  private final @Nullable UnsafeRow[] buffers = new UnsafeRow[1 << SLOT_BITS];

  /**
   * Generates a look-up of keys that are not NULL.
   *
   * @param buffer the variable that is to point at the group's buffer
   * @param findOrInsert the statement that has Spark's map set it, to null if the map is full
   */
  public static String lookUp(
      CodegenContext ctx,
      Seq<ExprCode> keys,
      StructType schema,
      String buffer,
      String findOrInsert) {
    List<String> keyWords = new ArrayList<>();
    StringBuilder fits = new StringBuilder("true");
    for (int i = 0; i < keys.size(); i++) {
      DataType type = schema.apply(i).dataType();
      String key = Generated.name(keys.apply(i));
      if (type instanceof StringType) {
        fits.append(" && " + key + ".numBytes() <= " + StringWords.MOST_BYTES);
        keyWords.add(StringWords.class.getName() + ".head(" + key + ")");
        keyWords.add(StringWords.class.getName() + ".tail(" + key + ")");
      } else if (Set.of("byte", "short", "int", "long").contains(CodeGenerator.javaType(type))) {
        keyWords.add("(long) " + key);
      } else if (type instanceof BooleanType) {
        keyWords.add("(" + key + " ? 1L : 0L)");
      } else {
        return findOrInsert;
      }
    }
    if (keyWords.size() > WORDS) {
      return findOrInsert;
    }
    keyWords.addAll(Collections.nCopies(WORDS - keyWords.size(), "0L"));
    String type = GroupCache.class.getName();
    return Template.of(
            """
            int ${slot} = ${fits} ? ${cache}.find(${words}) : ${Cache}.NO_ROOM;
            if (${slot} >= 0) {
              ${buffer} = ${cache}.buffer(${slot});
            } else {
              ${findOrInsert}
              if (${slot} != ${Cache}.NO_ROOM && ${buffer} != null) ${cache}.keep(~${slot}, ${buffer});
            }
            """)
        .set("Cache", type)
        .set("cache", Generated.field(ctx, type, "groupCache", "new " + type + "()"))
        .set("slot", ctx.freshName("slot"))
        .set("fits", fits)
        .set("words", String.join(", ", keyWords))
        .set("buffer", buffer)
        .set("findOrInsert", findOrInsert)
        .render();
  }

  /** The slot of a group that is here, or else the complement of a free one for it. */
  public int find(long a, long b, long c, long d) {
    long mixed = (a ^ (a >>> Integer.SIZE)) + 31 * b + Long.rotateLeft(c + 31 * d, 17);
    int slot = (int) ((mixed * GOLDEN_RATIO) >>> (Long.SIZE - SLOT_BITS));
    int at = slot * WORDS;
    if (buffers[slot] == null) {
      words[at] = a;
      words[at + 1] = b;
      words[at + 2] = c;
      words[at + 3] = d;
      return ~slot;
    }
    boolean same =
        ((words[at] ^ a) | (words[at + 1] ^ b) | (words[at + 2] ^ c) | (words[at + 3] ^ d)) == 0;
    return same ? slot : NO_ROOM;
  }

  public @Nullable UnsafeRow buffer(int slot) {
    return buffers[slot];
  }

  /** Spark's map points one row at each buffer in turn, so a slot gets a row of its own. */
  public void keep(int slot, UnsafeRow buffer) {
    UnsafeRow own = new UnsafeRow(buffer.numFields());
    own.pointTo(buffer.getBaseObject(), buffer.getBaseOffset(), buffer.getSizeInBytes());
    buffers[slot] = own;
  }
}
