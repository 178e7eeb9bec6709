package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Reads comma-separated text. The spelling of a number or of a second's fraction does not count.
 */
final class TextValues {
  private TextValues() {}

  static List<StoredRow> read(Path file, List<Column> declared) throws IOException {
    List<StoredRow> rows = new ArrayList<>();
    for (String line : Files.readAllLines(file, StandardCharsets.ISO_8859_1)) {
      Map<String, Object> values = new TreeMap<>();
      String[] cells = line.split(",", -1);
      for (int i = 0; i < cells.length; i++) {
        if (i >= declared.size()) {
          values.put("cell " + i, cells[i]);
        } else if (!cells[i].equals("\\N")) {
          Column column = declared.get(i);
          values.put(column.name().toLowerCase(Locale.ROOT), value(column.declared(), cells[i]));
        }
      }
      rows.add(new StoredRow(values, Set.of()));
    }
    return rows;
  }

  private static Object value(String type, String cell) {
    try {
      return switch (type.split("[ (]")[0]) {
        case "SMALLINT", "INT", "BIGINT", "DECIMAL" -> Values.number(new BigDecimal(cell));
        case "FLOAT" -> Values.number(Float.parseFloat(cell));
        case "DOUBLE" -> Values.number(Double.parseDouble(cell));
        case "DATE", "TIMESTAMP" -> {
          String time = cell.contains(".") ? cell.replaceFirst("\\.?0*$", "") : cell;
          yield new Values.Time(time, time, time);
        }
        default -> cell;
      };
    } catch (NumberFormatException e) {
      return cell;
    }
  }
}
