import io.deephaven.chunk.Chunk;
import io.deephaven.engine.table.Table;
import io.deephaven.util.QueryConstants;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.CRC32;

/** The checksum that checksum.py defines. */
final class Checksum {
  private static final long NULL_CELL = Long.MIN_VALUE;

  static Map<String, Object> of(Table table, String[] ordered, String[] inexact) {
    String[] exact = table.getDefinition()
                         .getColumnNames()
                         .stream()
                         .filter(name -> !List.of(inexact).contains(name))
                         .sorted()
                         .toArray(String[] ::new);
    long[] content = hashes(table, exact, new long[table.intSize()]);
    long[] order = hashes(table, ordered, LongStream.range(0, table.size()).toArray());
    double[] sums = new double[inexact.length];
    for (int i = 0; i < inexact.length; ++i) {
      long[] cells = cells(table, inexact[i]);
      for (int row = 0; row < cells.length; ++row) {
        // The bits of a null cell are those of -0.0.
        sums[i] += Double.longBitsToDouble(cells[row]) * (1 + (content[row] >>> 56));
      }
    }
    return Map.of("rows", table.size(), "content", Arrays.stream(content).sum(), "order",
                  Arrays.stream(order).sum(), "sums", sums);
  }

  private static long[] hashes(Table table, String[] columns, long[] hashes) {
    for (String column : columns) {
      long[] cells = cells(table, column);
      for (int row = 0; row < cells.length; ++row) {
        long product = (hashes[row] + cells[row]) * 0x9E3779B97F4A7C15L;
        hashes[row] = product ^ (product >>> 32);
      }
    }
    return hashes;
  }

  private static long[] cells(Table table, String column) {
    long[] cells = new long[table.intSize()];
    try (Reader reader = new Reader(List.of(table.getColumnSource(column)))) {
      reader.read(table.getRowSet(), (position, chunk) -> {
        for (int row = 0; row < chunk.size(); ++row) {
          cells[position + row] = cell(chunk, row);
        }
      });
    }
    return cells;
  }

  private static long cell(Chunk<?> chunk, int row) {
    switch (chunk.getChunkType()) {
    case Long:
      return chunk.asLongChunk().get(row); // Deephaven's null is NULL_CELL.
    case Int:
      int integer = chunk.asIntChunk().get(row);
      return integer == QueryConstants.NULL_INT ? NULL_CELL : integer;
    case Double:
      double real = chunk.asDoubleChunk().get(row);
      return real == QueryConstants.NULL_DOUBLE ? NULL_CELL : Double.doubleToLongBits(real);
    default:
      String text = chunk.<String>asObjectChunk().get(row);
      if (text == null) {
        return NULL_CELL;
      }
      CRC32 crc = new CRC32();
      crc.update(text.getBytes(StandardCharsets.UTF_8));
      return crc.getValue();
    }
  }
}
