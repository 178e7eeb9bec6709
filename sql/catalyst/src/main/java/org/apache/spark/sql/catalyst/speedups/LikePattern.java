package org.apache.spark.sql.catalyst.speedups;

import java.io.Serializable;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprValue;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A LIKE pattern whose only wildcard is {@code %}, matched on the bytes of a string. Spark's
 * optimizer does that for one piece of text, and leaves {@code '%special%requests%'} to a regular
 * expression. Generated code calls this class.
 */
public final class LikePattern implements Serializable {
  private static final long serialVersionUID = 1;

  /** What invalid bytes are decoded to, so that a regular expression can match them. */
  private static final char REPLACEMENT = 0xFFFD;

  /** The text around the wildcards. The first and the last may be empty. */
  private final UTF8String[] pieces;

  private LikePattern(String pattern) {
    pieces =
        Stream.of(pattern.split("%+", -1)).map(UTF8String::fromString).toArray(UTF8String[]::new);
  }

  /**
   * Generates the test of a value that is not NULL against a constant pattern.
   *
   * @param regex the field with Spark's regular expression, which serves for all other patterns
   */
  public static String generate(CodegenContext ctx, Like like, ExprValue value, String regex) {
    String pattern = like.right().eval(null).toString();
    boolean isPlain =
        like.collationRegexFlags() == 0
            && pattern.contains("%")
            && pattern.chars().allMatch(each -> isPlain((char) each, like.escapeChar()));
    return isPlain
        ? ctx.addReferenceObj("like", new LikePattern(pattern), null) + ".matches(" + value + ")"
        : regex + ".matcher(" + value + ".toString()).matches()";
  }

  private static boolean isPlain(char each, char escape) {
    return each != '_' && each != escape && each != REPLACEMENT && !Character.isSurrogate(each);
  }

  public boolean matches(UTF8String text) {
    UTF8String last = pieces[pieces.length - 1];
    int from = pieces[0].numBytes();
    int end = text.numBytes() - last.numBytes();
    if (from > end || !text.startsWith(pieces[0]) || !text.endsWith(last)) {
      return false;
    }
    for (int i = 1; i < pieces.length - 1 && from >= 0; i++) {
      from = endOfFirst(pieces[i], text, from, end);
    }
    return from >= 0;
  }

  /** The index after the piece's first occurrence between two indexes, or -1. */
  private static int endOfFirst(UTF8String piece, UTF8String text, int from, int end) {
    byte first = piece.getByte(0);
    for (int at = from; at <= end - piece.numBytes(); at++) {
      if (text.getByte(at) == first && text.matchAt(piece, at)) {
        return at + piece.numBytes();
      }
    }
    return -1;
  }
}
